import type { Env } from './env.ts';

/** A file of the dashboard, or its one page for any address that the dashboard's router may know. */
export async function dashboardFile(request: Request, { ASSETS }: Env & { ASSETS?: Fetcher }) {
  const { pathname } = new URL(request.url);
  if (!ASSETS || /^\/api(\/|$)/.test(pathname)) return undefined;
  const file = await ASSETS.fetch(request);
  if (file.status !== 404) return file;
  // A script of an earlier build must not be answered with a page.
  if (pathname.startsWith('/assets/')) return undefined;
  const page = await ASSETS.fetch(new Request(new URL('/', request.url), request));
  return page.status === 404 ? undefined : page;
}
