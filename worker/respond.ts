import type { HeaderMap, Reply } from '../core/ingress/call.ts';

/** Whatever a reply echoes, no browser will run it. */
export const INERT_HEADERS = {
  'x-content-type-options': 'nosniff',
  'content-security-policy': "default-src 'none'; sandbox",
  'cache-control': 'no-store',
};

export const DOWNLOAD_TYPE = 'application/octet-stream';

export function respond({ status, contentType, body, headers }: Reply, more?: HeaderMap): Response {
  return new Response(body || null, {
    status,
    headers: { ...headers, ...more, ...INERT_HEADERS, ...(contentType && { 'content-type': contentType }) },
  });
}
