import { useState } from 'react';
import { Prose } from '~/ui/code.tsx';
import { type Document, resolve, type Schema, shapesOf, typeOf } from './openapi.ts';

interface Props {
  document: Document;
  schema: Schema;
  /** In a request, where it matters which fields are required and what their limits are. */
  isInput: boolean;
}

const isStated = (limit: number | undefined) => limit !== undefined && Math.abs(limit) < Number.MAX_SAFE_INTEGER;

function notesOf(schema: Schema, isInput: boolean) {
  const values = (schema.enum ?? schema.items?.enum ?? [schema.const]).filter((value) => (value ?? null) !== null);
  return [
    schema.description,
    values.length > 0 &&
      `${values.length > 1 ? 'One of' : 'Always'} ${values.map((value) => `\`${String(value)}\``).join(', ')}.`,
    isInput && isStated(schema.minimum) && `At least ${schema.minimum}.`,
    isInput && isStated(schema.maximum) && `At most ${schema.maximum}.`,
    isInput && typeof (schema.default ?? {}) !== 'object' && `By default \`${JSON.stringify(schema.default)}\`.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function Field({ name, required, ...props }: Props & { name: string; required: boolean }) {
  const { document, schema, isInput } = props;
  const [open, setOpen] = useState(false);
  const notes = notesOf(resolve(document, schema), isInput);
  return (
    <li className="stack gap-0.5 px-3 py-1.5 wrap-anywhere">
      <p className="flex flex-wrap items-baseline gap-x-2">
        <code className="font-semibold">{name}</code>
        <span className="text-xs text-muted">{typeOf(document, schema)}</span>
        {required && isInput && <span className="text-xs text-warn">required</span>}
        {shapesOf(document, schema).length > 0 && (
          <button type="button" aria-expanded={open} className="link text-xs" onClick={() => setOpen(!open)}>
            {open ? 'Hide' : 'Show'} its fields
          </button>
        )}
      </p>
      {notes && (
        <p className="text-muted">
          <Prose>{notes}</Prose>
        </p>
      )}
      {open && (
        <div className="stack my-1 gap-2">
          <Fields {...props} />
        </div>
      )}
    </li>
  );
}

export function Fields({ document, schema, isInput }: Props) {
  return shapesOf(document, schema).map(({ properties = {}, required = [] }, index) => (
    <div key={index}>
      {index > 0 && <p className="mb-2 text-xs text-muted">or</p>}
      <ul className="divide-y rounded-md border">
        {Object.entries(properties).map(([name, field]) => (
          <Field
            key={name}
            name={name}
            required={required.includes(name)}
            document={document}
            schema={field}
            isInput={isInput}
          />
        ))}
      </ul>
    </div>
  ));
}
