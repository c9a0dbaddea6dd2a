// Plain words for what went wrong on the way to a target.
import { messageOf } from '../../core/errors.ts';

const CLOUDFLARE_PAGES: Record<number, string> = {
  520: 'the target gave a broken reply',
  521: 'the target refused the connection',
  522: 'connecting to the target timed out',
  523: 'the target is unreachable',
  524: 'the target gave no answer in time',
  525: 'the TLS handshake with the target failed',
  526: "the target's certificate is not valid",
  530: "the target's name does not resolve",
};

/** Nothing where the status says it all. */
export function causeOfStatus(status: number): string | null {
  const page = CLOUDFLARE_PAGES[status];
  if (page) return `Cloudflare's own ${status} page: ${page}`;
  return status >= 300 && status < 400 ? `the target redirected with ${status}, and redirects are not followed` : null;
}

/** Never the runtime's own text, which may quote a URL that is a secret. */
export function causeOfError(error: unknown, url: URL): string {
  if (/connection (lost|refused|reset)|disconnected/i.test(messageOf(error))) return 'connection refused or lost';
  return url.protocol === 'https:'
    ? 'could not connect: the host is unreachable, or its TLS certificate is not valid'
    : 'could not connect, or the reply was not HTTP';
}

/** The invocation has used up its allowance of requests, which says nothing about the target. */
export const isOutOfRequests = (error: unknown) => /too many (subrequests|api requests)/i.test(messageOf(error));
