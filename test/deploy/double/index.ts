// A double of Cloudflare's API on loopback. It follows what wrangler sends and reads, and has not met the real one.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { endWithTest } from '../../support/lifetime.ts';
import { emptyAccount, Refused, type Routes, UPLOAD_TOKEN } from './account.ts';
import { pagesRoutes } from './pages.ts';
import { startPlatform } from './platform.ts';
import { storageRoutes } from './storage.ts';
import { workerRoutes } from './workers.ts';

export const ACCOUNT_ID = '0123456789abcdef0123456789abcdef';
export const API_TOKEN = 'made-up-api-token';

export type Cloudflare = Awaited<ReturnType<typeof startCloudflare>>;

export async function startCloudflare() {
  const account = emptyAccount();
  const platform = startPlatform(account);
  const routes = Object.entries<Routes[string]>({
    'GET /accounts': () => [{ id: ACCOUNT_ID, name: 'Example' }],
    ...storageRoutes(account, platform),
    ...workerRoutes(account, platform),
    ...pagesRoutes(account),
  }).map(([route, handle]) => ({ pattern: new RegExp(`^${route.replaceAll('*', '([^/]+)')}$`), handle }));

  async function answer(incoming: IncomingMessage) {
    const { method, headers } = incoming;
    const url = new URL(incoming.url!, cloudflare.apiUrl);
    const line = `${method} ${url.pathname.replace(`/accounts/${ACCOUNT_ID}`, '')}`;
    const body = await buffer(incoming);
    if (![API_TOKEN, UPLOAD_TOKEN].some((token) => headers.authorization === `Bearer ${token}`)) {
      throw new Refused(403, 10000, 'Authentication error');
    }
    const route = routes.find(({ pattern }) => pattern.test(line));
    if (!route) {
      cloudflare.unknown.push(line);
      throw new Refused(404, 7003, `No route for ${line}`);
    }
    if (cloudflare.refusing?.test(line)) throw new Refused(400, 10013, 'The double refuses this for now.');

    const isRead = method === 'GET' || (line.endsWith('/query') && /^\s*SELECT/.test(JSON.parse(body.toString()).sql));
    if (!isRead) cloudflare.changes.push(line);
    const request = new Request(url, { method, headers, body: body.length > 0 ? body : undefined });
    const result = await route.handle(request, ...route.pattern.exec(line)!.slice(1));
    await cloudflare.after?.(line);
    return result;
  }

  const server = createServer((incoming, response) => {
    const reply = (status: number, envelope: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(envelope));
    answer(incoming).then(
      (result) => reply(200, { success: true, errors: [], messages: [], result }),
      ({ status = 500, code = 0, message }) => reply(status, { success: false, errors: [{ code, message }] }),
    );
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const cloudflare = {
    account,
    platform,
    apiUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Every request that could change something, as `METHOD /path`. */
    changes: [] as string[],
    /** Requests that the double does not know. */
    unknown: [] as string[],
    refusing: undefined as RegExp | undefined,
    /** Runs when a request has taken effect. If it throws, the caller is told of a failure all the same. */
    after: undefined as ((line: string) => unknown) | undefined,
    binding: (script: string, name: string) => account.scripts.get(script)?.bindings.find((each) => each.name === name),
    stop: async () => {
      server.close().closeAllConnections();
      await platform.stop();
    },
  };
  endWithTest(cloudflare.stop);
  return cloudflare;
}
