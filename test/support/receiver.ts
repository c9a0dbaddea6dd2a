import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { endWithTest } from './lifetime.ts';
import { until } from './until.ts';

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  text: string;
  /** By the real clock, whatever `advance` has done to the Worker's. */
  at: number;
}

type Reply = { status: number; headers?: OutgoingHttpHeaders; body?: string | Uint8Array };
type Answer = number | Reply | 'hang' | 'reset' | 'endless';
type Handler = Answer | ((request: Received, index: number) => Answer | Promise<Answer>);

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

function respond(response: ServerResponse, answer: Answer) {
  if (answer === 'hang') return;
  if (answer === 'reset') return void response.socket?.resetAndDestroy();
  if (answer === 'endless') {
    const more = () => response.write('x'.repeat(64 * 1024));
    return void response.on('drain', more).emit('drain');
  }
  const { status, headers, body }: Reply = typeof answer === 'number' ? { status: answer } : answer;
  response.writeHead(status, headers).end(body);
}

/** A real HTTP server on loopback that records what it gets. */
export async function startReceiver(handler: Handler = 200) {
  const requests: Received[] = [];
  const server = createServer((incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    const receive = async (body: Buffer) => {
      const request = { method, url, headers, body, text: body.toString(), at: Date.now() };
      const index = requests.push(request) - 1;
      respond(response, typeof handler === 'function' ? await handler(request, index) : handler);
    };
    // A request that is cut short never arrived.
    void buffer(incoming).then(receive, () => response.destroy());
  });
  // Closing an idle connection could race with the next attempt and fail it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const close = () => new Promise<void>((closed) => server.close(() => closed()).closeAllConnections());
  endWithTest(close);

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close,
    answer(next: Handler) {
      handler = next;
    },
    async waitFor(count: number, timeoutMs?: number) {
      await until(() => requests.length >= count, timeoutMs).catch(() => {
        throw new Error(`Expected ${count} requests, but ${requests.length} arrived.`);
      });
      return [...requests];
    },
  };
}

export async function closedPortUrl() {
  const receiver = await startReceiver();
  await receiver.close();
  return receiver.url;
}
