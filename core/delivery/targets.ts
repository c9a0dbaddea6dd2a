// Which URLs an outbound request may go to.
import { inRanges, isPublic, parseAddress, type Range } from '../ingress/addresses.ts';

const PRIVATE_NAME = /(^|\.)(localhost|local|internal|localdomain|home\.arpa)$|^[^.]+$/;
const HOW_TO_ALLOW = 'POSTERN_PRIVATE_TARGETS can allow its range';

/** The URL parser has already turned every spelling of an address, such as `0x7f.1`, into the usual one. */
export const hostOf = (url: URL) => url.hostname.replace(/^\[|\]$/g, '').replace(/\.+$/, '');

/** What can be said without looking the host up. */
export function urlProblem(text: string): string | undefined {
  if (!/^https?:\/\/[^/\\]/i.test(text) || !URL.canParse(text)) return 'must be a URL that starts with https://';
  const url = new URL(text);
  if (url.username || url.password) return 'must not hold a user name or password; use auth';
  return undefined;
}

/** `addresses` are those of the host: its own for a literal, and none for a name that does not resolve. */
export function targetProblem(url: URL, addresses: readonly string[], allowed: readonly Range[]): string | undefined {
  const host = hostOf(url);
  const parsed = addresses.map(parseAddress);
  const isAllowed = (address: (typeof parsed)[number]) => address !== undefined && inRanges(address, allowed);
  if (parsed.length > 0 && parsed.every(isAllowed)) return undefined;

  if (parseAddress(host)) {
    if (!parsed.every((address) => address && isPublic(address)))
      return `${host} is a private address; ${HOW_TO_ALLOW}`;
  } else if (PRIVATE_NAME.test(host)) {
    return `${host} is a private name; ${HOW_TO_ALLOW}`;
  } else if (!parsed.every((address) => isAllowed(address) || (address && isPublic(address)))) {
    return `${host} resolves to a private address; ${HOW_TO_ALLOW}`;
  }
  return url.protocol === 'https:' ? undefined : 'must use https';
}
