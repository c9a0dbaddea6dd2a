// The built `postern serve`, with clients that hand everything they are told to the search.
import { asAdmin, runCommand } from '../cli/command.ts';
import { json } from '../flows/nodes-support.ts';
import { apiClient } from '../support/api.ts';
import { startReceiver, startServe } from '../support/index.ts';
import type { Received } from '../support/receiver.ts';
import { send } from '../support/scenario.ts';
import { Markers } from './markers.ts';

export type Stage = Awaited<ReturnType<typeof startStage>>;

/** As a careless server does: all of the request, also decoded and encoded again. A path with `fail` gets 400. */
function echo({ url, headers, text }: Received) {
  const { authorization = '' } = headers;
  const decoded = authorization.startsWith('Basic ') ? atob(authorization.slice(6)) : '';
  const link = `/sign-in?as=${encodeURIComponent(authorization)}`;
  const parameters = [...new URL(url, 'http://localhost').searchParams.values()];
  const body = { url, parameters, authorization, decoded, link, headers, text: text.slice(0, 500) };
  return json(body, url.includes('fail') ? 400 : 200, { 'x-echo': `${url} ${authorization}` });
}

export async function startStage() {
  const markers = new Markers();
  const keys = { POSTERN_ADMIN_KEY: markers.plant('admin key'), POSTERN_MASTER_KEY: markers.plant('master key') };
  const serve = await startServe({ env: keys });
  const { api } = apiClient(serve);

  const call: typeof api = async (method, path, body, options) => {
    const answer = await api(method, path, body, { ...options, headers: { connection: 'close', ...options?.headers } });
    const headers = [...answer.headers].filter(([name]) => name !== 'set-cookie');
    markers.see(`${method} ${path}`, JSON.stringify([headers, answer.body]));
    return answer;
  };

  const succeeding = (method: string) => async (path: string, body?: unknown) => {
    const answer = await call(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`);
    return answer.body;
  };

  /** The reply before this call may show the secret, once. */
  function shownOnce(kind: string, secret: string) {
    markers.watch(kind, secret);
    const reply = markers.seen.find(({ bytes }) => bytes.includes(secret))!;
    reply.bytes = Buffer.from(reply.bytes.toString().replace(secret, ''));
    return secret;
  }

  async function create(path: string, body: object) {
    const made = await succeeding('POST')(path, body);
    for (const { signingSecret } of made.destinations ?? [made]) {
      if (signingSecret) shownOnce("a destination's signing secret", signingSecret);
    }
    return made;
  }

  return {
    url: serve.url,
    serve,
    markers,
    echo: await startReceiver(echo),
    tokenEndpoint: await startReceiver((request) =>
      request.url.includes('fail') ? echo(request) : json({ access_token: markers.plant('OAuth token') }),
    ),
    api: call,
    get: succeeding('GET'),
    post: succeeding('POST'),
    patch: succeeding('PATCH'),
    create,
    shownOnce,
    send: async (...request: Parameters<typeof send>) => {
      const answer = await send(...request);
      markers.see('the reply to a sender', JSON.stringify([[...answer.headers], answer.text]));
      return answer;
    },
    command: async (args: string[], options: Parameters<typeof runCommand>[1] = {}) => {
      const result = await runCommand(args, { ...options, env: { ...asAdmin(serve), ...options.env } });
      markers.see(`postern ${args.slice(0, 2).join(' ')}`, result.out + result.err);
      return result;
    },
  };
}
