import { useQuery } from '@tanstack/react-query';
import { Download, SearchX } from 'lucide-react';
import { api, apiUrl } from '~/api/client.ts';
import { useUrlState } from '~/lib/hooks.ts';
import { buttonClass } from '~/ui/button.tsx';
import { Card, Facts } from '~/ui/card.tsx';
import { Prose } from '~/ui/code.tsx';
import { Copyable } from '~/ui/copy.tsx';
import { FilterText } from '~/ui/filters.tsx';
import { Empty, Loaded } from '~/ui/states.tsx';
import { type Document, routesOf } from './openapi.ts';
import { RouteRow } from './route.tsx';

const PATH = '/openapi.json';

function Routes({ document }: { document: Document }) {
  const [{ find = '' }] = useUrlState();
  const words = find.toLowerCase().split(/\s+/);
  const routes = routesOf(document).filter(({ method, path, summary, tags }) =>
    words.every((word) => [method, path, summary, ...tags].join(' ').toLowerCase().includes(word)),
  );
  if (routes.length === 0) return <Empty icon={SearchX} title="No route matches" />;
  return [...Map.groupBy(routes, ({ tags }) => tags[0])].map(([tag, ofTag]) => (
    <Card key={tag} title={tag} flush>
      <ul className="divide-y">
        {ofTag.map((route) => (
          <RouteRow key={route.operationId} document={document} route={route} />
        ))}
      </ul>
    </Card>
  ));
}

export default function ApiReference() {
  const read = useQuery({ queryKey: [PATH], queryFn: () => api.get<Document>(PATH), staleTime: 'static' });
  const basics = {
    Address: <Copyable text={location.origin + apiUrl('')} what="the address" />,
    Keys: <Prose>Send `Authorization: Bearer KEY`.</Prose>,
    Lists: <Prose>Newest first, in `data`. Pass `nextCursor` as `cursor` for the next page.</Prose>,
    Errors: <Prose>An `error` with `code`, `message` and `requestId`. A 422 also names its `fields`.</Prose>,
  };
  const download = (
    <a href={apiUrl(PATH)} download className={buttonClass()}>
      <Download /> OpenAPI document
    </a>
  );
  return (
    <>
      <Card title="Basics" about="The dashboard itself uses nothing but this API." actions={download}>
        <Facts facts={basics} />
      </Card>
      <FilterText name="find" label="Find a route" placeholder="Find a route" className="max-w-sm" />
      <Loaded query={read}>{(document) => <Routes document={document} />}</Loaded>
    </>
  );
}
