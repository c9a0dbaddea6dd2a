import ipaddr from 'ipaddr.js';
import { remembering } from '../remembering.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Range = [Address, number];

/** Only the usual spellings: ipaddr.js alone also takes `0x7f.1`, and reads `010.0.0.1` as octal. */
const isAddress = (text: string) => ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);

export const parseAddress = remembering((text): Address | undefined =>
  isAddress(text) ? ipaddr.process(text) : undefined,
);

/** An address or a CIDR range. */
export function parseRange(text: string): Range | undefined {
  const [, host = '', bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text.trim()) ?? [];
  const address = parseAddress(host);
  if (!address) return undefined;
  const size = address.kind() === 'ipv4' ? 32 : 128;
  // `::ffff:192.0.2.0/120` has become an IPv4 range.
  const mappedBits = size === 32 && host.includes(':') ? 96 : 0;
  const prefix = bits === undefined ? size : Number(bits) - mappedBits;
  return prefix >= 0 && prefix <= size ? [address, prefix] : undefined;
}

export const parseRanges = (lines: readonly string[]) => lines.map(parseRange).filter((range) => range !== undefined);

export const inRanges = (address: Address, ranges: readonly Range[]) =>
  ranges.some(([base, prefix]) => base.kind() === address.kind() && address.match(base, prefix));

const GLOBAL_IPV6 = parseRanges(['2000::/3']);

/** ipaddr.js calls `::7f00:1` unicast, hence the second test. */
export const isPublic = (address: Address) =>
  address.range() === 'unicast' && (address.kind() === 'ipv4' || inRanges(address, GLOBAL_IPV6));
