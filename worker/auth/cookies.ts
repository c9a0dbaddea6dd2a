import { parse, serialize } from 'hono/utils/cookie';

type Cookie = 'session' | 'device';

/** Browsers share cookies between the ports of a host, so two local servers need different names. */
function plainName(cookie: Cookie, { url }: Request) {
  const { port } = new URL(url);
  return `postern_${cookie}${port && `_${port}`}`;
}

/** The prefix keeps a sibling subdomain from planting one. */
const secureName = (cookie: Cookie) => `__Host-postern_${cookie}`;

const isHttps = (url: string | null) => url?.startsWith('https:') ?? false;

export function readCookie(request: Request, cookie: Cookie): string | undefined {
  const cookies = parse(request.headers.get('cookie') ?? '');
  return cookies[secureName(cookie)] ?? (isHttps(request.url) ? undefined : cookies[plainName(cookie, request)]);
}

export function setCookie(request: Request, response: Response, cookie: Cookie, value: string, maxAge: number) {
  // Behind a proxy that ends TLS, only `Origin` shows that the browser uses https.
  const secure = isHttps(request.url) || isHttps(request.headers.get('origin'));
  const name = secure ? secureName(cookie) : plainName(cookie, request);
  const attributes = { path: '/', httpOnly: true, sameSite: 'Strict', secure, maxAge } as const;
  response.headers.append('set-cookie', serialize(name, value, attributes));
}
