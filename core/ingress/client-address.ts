import { inRanges, parseAddress, parseRanges } from './addresses.ts';
import type { HeaderMap } from './call.ts';

/** With Pseudo IPv4 on, Cloudflare puts a made-up address from this range in place of an IPv6 one. */
const PSEUDO_IPV4 = parseRanges(['240.0.0.0/4']);

/** Only Cloudflare's own header counts. `postern serve` sets it too. */
export function clientAddress(headers: HeaderMap) {
  const address = parseAddress(headers['cf-connecting-ip'] ?? '');
  return address && inRanges(address, PSEUDO_IPV4) ? parseAddress(headers['cf-connecting-ipv6'] ?? '') : address;
}
