import { clsx } from 'clsx';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { apiUrl } from '~/api/client.ts';
import { Code, Prose } from '~/ui/code.tsx';
import { CopyButton } from '~/ui/copy.tsx';
import { Fields } from './fields.tsx';
import { type Document, resolve, type Route, shapesOf } from './openapi.ts';

interface Props {
  document: Document;
  route: Route;
}

const JSON_TYPE = 'application/json';
const METHOD_COLOURS: Record<string, string> = {
  GET: 'text-accent',
  POST: 'text-good',
  PATCH: 'text-warn',
  DELETE: 'text-bad',
};

/** With the required fields, for the reader to fill in. */
function exampleOf({ document, route: { method, path, security, parameters = [], requestBody } }: Props) {
  const [shape] = shapesOf(document, requestBody?.content[JSON_TYPE]?.schema ?? {});
  const fields = shape?.required?.map((name) => {
    const field = resolve(document, shape.properties?.[name] ?? {});
    const value = field.const ?? (field.enum ?? field.items?.enum)?.[0] ?? (field.properties ? {} : name.toUpperCase());
    return [name, field.items ? [value] : value];
  });
  const query = parameters
    .filter((each) => each.in === 'query' && each.required)
    .map(({ name }) => `?${name}=${name.toUpperCase()}`);
  return [
    `curl ${method === 'GET' ? '' : `-X ${method} `}'${location.origin}${apiUrl(path.replace('{id}', 'ID'))}${query.join('')}'`,
    ...(security.length > 0 ? ['-H "Authorization: Bearer $POSTERN_API_KEY"'] : []),
    ...(requestBody
      ? [`-H 'Content-Type: ${JSON_TYPE}'`, `-d '${JSON.stringify(Object.fromEntries(fields ?? []))}'`]
      : []),
  ].join(' \\\n  ');
}

const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="stack gap-2">
    <h3 className="font-medium">{title}</h3>
    {children}
  </div>
);

function Reference({ document, route }: Props) {
  const query = route.parameters?.filter((parameter) => parameter.in === 'query') ?? [];
  const querySchema = {
    properties: Object.fromEntries(query.map(({ name, schema }) => [name, schema])),
    required: query.filter(({ required }) => required).map(({ name }) => name),
  };
  const body = route.requestBody?.content[JSON_TYPE]?.schema;
  const [status, { content = {} } = {}] = Object.entries(route.responses)[0] ?? [];
  const reply = content[JSON_TYPE]?.schema;
  const isForBrowsers = route.security.length === 1 && route.security.some((scheme) => 'session' in scheme);
  const example = exampleOf({ document, route });
  return (
    <div className="stack px-4 pt-1 pb-4 sm:pl-10">
      <p>
        <Prose>{route.description}</Prose>
      </p>
      {!isForBrowsers && (
        <div className="relative">
          <Code className="pr-10">{example}</Code>
          <span className="absolute top-1 right-1">
            <CopyButton text={example} what="the command" />
          </span>
        </div>
      )}
      {query.length > 0 && (
        <Part title="Query">
          <Fields document={document} schema={querySchema} isInput />
        </Part>
      )}
      {body && (
        <Part title="Body">
          <Fields document={document} schema={body} isInput />
        </Part>
      )}
      <Part title={`Answers ${status}`}>
        {reply ? (
          <Fields document={document} schema={reply} isInput={false} />
        ) : (
          <p className="text-muted">{Object.keys(content)[0] ?? 'No body.'}</p>
        )}
      </Part>
    </div>
  );
}

export function RouteRow(props: Props) {
  const { method, path, summary } = props.route;
  const [open, setOpen] = useState(false);
  return (
    <li>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex w-full gap-2.5 px-4 py-2 text-left -outline-offset-2 hover:bg-sunken"
      >
        <ChevronRight className={clsx('mt-0.75 size-3.5 text-muted', open && 'rotate-90')} />
        <code className={clsx('w-12 shrink-0 leading-5 font-semibold', METHOD_COLOURS[method])}>{method}</code>
        <span className="flex min-w-0 flex-1 flex-wrap justify-between gap-x-4 wrap-anywhere max-sm:flex-col">
          <code className="leading-5">{path}</code> <span className="text-muted">{summary}</span>
        </span>
      </button>
      {open && <Reference {...props} />}
    </li>
  );
}
