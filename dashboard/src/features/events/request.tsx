import { Card } from '~/ui/card.tsx';
import { Pairs } from '~/ui/code.tsx';
import { Body } from './body.tsx';
import type { StoredRequest } from './curl.ts';

/** The body, query and headers of an event or a call. `sizeBytes` is null where the body was not kept. */
export function RequestCards({
  path,
  sizeBytes,
  came,
}: {
  path: string;
  sizeBytes: number | null;
  came: StoredRequest;
}) {
  const query = [...new URLSearchParams(came.query)];
  const headers = Object.entries(came.headers);
  return (
    <>
      <Card title="Body" about={sizeBytes === null && 'It was not kept.'}>
        {sizeBytes !== null && <Body path={`${path}/body`} sizeBytes={sizeBytes} came={came} />}
      </Card>
      {query.length > 0 && (
        <Card title="Query">
          <Pairs pairs={query} />
        </Card>
      )}
      {headers.length > 0 && (
        <Card title="Headers">
          <Pairs pairs={headers} />
        </Card>
      )}
    </>
  );
}
