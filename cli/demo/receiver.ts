import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';

/** One event in this many has trouble. */
const ONE_IN = 4;

/** The services, on one local port. Three of them are unreliable, each in its own way. */
export async function startReceiver(stopping: AbortSignal) {
  const state = { isBillingDown: false };
  const firstTries = new Map<string | undefined, number>();

  function answer({ url, headers }: IncomingMessage): [status: number, message: string] {
    const isFirstTry = headers['postern-trigger'] === 'initial';
    const count = (firstTries.get(url) ?? 0) + Number(isFirstTry);
    firstTries.set(url, count);
    const isUnlucky = isFirstTry && count % ONE_IN === 2;
    if (url === '/billing' && state.isBillingDown) return [503, 'The database is not answering.'];
    if (url === '/builds' && isUnlucky) return [500, 'No build runner is free.'];
    if (url === '/warehouse' && isUnlucky) return [422, 'This order names an unknown product.'];
    return [200, 'Done.'];
  }

  const server = createServer((request, response) => {
    const [status, message] = answer(request);
    request
      .resume()
      .on('end', () =>
        response
          .writeHead(status, { 'content-type': 'application/json', connection: 'close' })
          .end(JSON.stringify({ message })),
      );
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', signal: stopping }), 'listening');
  return Object.assign(state, { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
}

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;
