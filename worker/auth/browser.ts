// A browser attaches its cookies to whatever any page asks for, so it has to show that our own page is asking.
import { CSRF_HEADER } from '../../core/api/account.ts';
import { Refusal } from '../../core/errors.ts';
import { type Env, publicOrigin } from '../env.ts';

/** The browser's own verdict comes first, since a proxy may hide the address that it used. */
function isSameOrigin({ headers, url }: Request, env: Env) {
  const site = headers.get('sec-fetch-site');
  if (site) return site === 'same-origin';
  const own = new URL(url);
  return [own.origin, `https://${own.host}`, publicOrigin(env, own)].includes(headers.get('origin') ?? '');
}

export const isFromBrowser = ({ headers }: Request) =>
  ['origin', 'sec-fetch-site', 'cookie'].some((name) => headers.has(name));

/** No page can read another origin's reply to a GET, unless that opens a WebSocket, which takes no custom header. */
export function refuseForgery(request: Request, env: Env) {
  const reads = request.method === 'GET' || request.method === 'HEAD';
  if (reads && !request.headers.has('upgrade')) return;
  if (!isSameOrigin(request, env)) {
    throw new Refusal('forbidden', "A browser's request must come from the dashboard's own origin.");
  }
  if (!reads && !request.headers.has(CSRF_HEADER)) {
    throw new Refusal('forbidden', `A browser's request must have the header ${CSRF_HEADER}.`);
  }
}

/**
 * Where the asker can open the dashboard, which is served wherever the API is. A plain http address may be private to
 * this machine, or that of a proxy's far side.
 */
export function dashboardOrigin(request: Request, env: Env) {
  const page = URL.parse(request.headers.get('origin') ?? '');
  if (page && isSameOrigin(request, env)) return page.origin;
  const own = new URL(request.url);
  return own.protocol === 'https:' ? own.origin : publicOrigin(env, own);
}
