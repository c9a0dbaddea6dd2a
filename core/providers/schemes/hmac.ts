import type { Call, HeaderMap } from '../../ingress/call.ts';
import { type Hash, hmac } from '../../secrets/crypto.ts';
import type { Keying } from '../provider.ts';
import {
  type Encoding,
  Refusal,
  type Scheme,
  decoded,
  encodings,
  requireMatch,
  requiredHeader,
  verifier,
  withHeaders,
} from './scheme.ts';
import { type Timed, type TimestampFormat, requireRecent, timedOptions, timestampFormats } from './timestamps.ts';

type Part = string | Uint8Array;

export interface HmacRule {
  /** As the provider spells it, since reasons quote it. */
  header: string;
  hash?: Hash;
  encoding: Encoding;
  prefix?: string;
  /** Without it, the secret's UTF-8 bytes. */
  key?: (secret: string) => Part;
  /** Without it, the body. */
  signed?: (call: Call, timestamp: string) => Part[];
}

interface TimedHmacRule extends HmacRule {
  timestampHeader: string;
  timestampFormat?: TimestampFormat;
}

const DIGEST_BYTES = { 'SHA-1': 20, 'SHA-256': 32, 'SHA-384': 48, 'SHA-512': 64 };

function digest({ hash = 'SHA-256', key, signed }: HmacRule, call: Call, secret: string, timestamp: string) {
  return hmac(hash, key?.(secret) ?? secret, ...(signed?.(call, timestamp) ?? [call.body]));
}

async function signature(rule: HmacRule, call: Call, secret: string, timestamp = ''): Promise<string> {
  return (rule.prefix ?? '') + encodings[rule.encoding].encode(await digest(rule, call, secret, timestamp));
}

/** The well-formed ones among the signatures that a call offers. */
export function readDigests(rule: HmacRule, signatures: readonly string[]): Uint8Array[] {
  const { header, hash = 'SHA-256', encoding, prefix = '' } = rule;
  const digests = signatures
    .filter((text) => text.startsWith(prefix))
    .flatMap((text) => decoded(encoding, text.slice(prefix.length)) ?? [])
    .filter((bytes) => bytes.length === DIGEST_BYTES[hash]);
  if (digests.length > 0) return digests;
  throw new Refusal(
    `${header} header malformed: expected ${prefix && `"${prefix}" and `}an HMAC-${hash} in ${encoding}`,
  );
}

export async function requireHmac(rule: HmacRule, call: Call, secret: string): Promise<void> {
  const given = readDigests(rule, [requiredHeader(call, rule.header)]);
  requireMatch(rule.header, given, [await digest(rule, call, secret, '')]);
}

export const hmacHeader = async (rule: HmacRule, call: Call, secret: string): Promise<HeaderMap> => ({
  [rule.header.toLowerCase()]: await signature(rule, call, secret),
});

/** An HMAC of the body alone, which stays good wherever and whenever the body goes. */
export const bodyHmac = (rule: HmacRule): Scheme => ({
  signatureHeaders: () => [rule.header.toLowerCase()],
  verify: verifier((call, { secret }) => requireHmac(rule, call, secret)),
  sign: async (call, { secret }) => withHeaders(call, await hmacHeader(rule, call, secret)),
});

/** An HMAC that covers the URL but no time. */
export const urlHmac = (rule: HmacRule): Scheme => ({
  ...bodyHmac(rule),
  signAfresh: async (call, { secret }) => ({ headers: await hmacHeader(rule, call, secret) }),
});

/** Where a provider puts a signed time and its signatures. */
interface Layout {
  headers: string[];
  format: TimestampFormat;
  read(call: Call): { timestamp: string; signatures: string[] };
  write(timestamp: string, signature: string): HeaderMap;
}

type TimedScheme = Scheme<Timed> & Required<Pick<Scheme<Timed>, 'signAfresh'>>;

function timed(rule: HmacRule, layout: Layout): TimedScheme {
  async function headersFor(call: Call, { secret, now }: Keying<Timed>) {
    const timestamp = timestampFormats[layout.format].write(now);
    return layout.write(timestamp, await signature(rule, call, secret, timestamp));
  }
  return {
    options: timedOptions(),
    signatureHeaders: () => layout.headers,
    verify: verifier(async (call, keying) => {
      const { timestamp, signatures } = layout.read(call);
      const given = readDigests(rule, signatures);
      requireRecent(timestamp, keying, layout.format);
      requireMatch(rule.header, given, [await digest(rule, call, keying.secret, timestamp)]);
    }),
    sign: async (call, keying) => withHeaders(call, await headersFor(call, keying)),
    signAfresh: async (call, keying) => ({ headers: await headersFor(call, keying) }),
  };
}

/** An HMAC over a time that has a header of its own. */
export function timestampedHmac(rule: TimedHmacRule): TimedScheme {
  const header = rule.header.toLowerCase();
  const timestampHeader = rule.timestampHeader.toLowerCase();
  return timed(rule, {
    headers: [header, timestampHeader],
    format: rule.timestampFormat ?? 'seconds',
    read: (call) => ({
      signatures: [requiredHeader(call, rule.header)],
      timestamp: requiredHeader(call, rule.timestampHeader),
    }),
    write: (timestamp, value) => ({ [header]: value, [timestampHeader]: timestamp }),
  });
}

/** A hex HMAC of time and body in one header of fields, such as `t=…,v1=…,v1=…`. Other fields are ignored. */
export function fieldListHmac(
  header: string,
  { timePrefix = 't=', prefix = 'v1=', separator = ',', joiner = '.' } = {},
): Scheme<Timed> {
  const name = header.toLowerCase();
  return timed(
    { header, prefix, encoding: 'hex', signed: ({ body }, timestamp) => [timestamp + joiner, body] },
    {
      headers: [name],
      format: 'seconds',
      read(call) {
        const fields = requiredHeader(call, header)
          .split(separator)
          .map((field) => field.trim());
        const time = fields.find((field) => field.startsWith(timePrefix));
        if (!time) throw new Refusal(`${header} header malformed: expected ${timePrefix}…${separator}${prefix}…`);
        return { timestamp: time.slice(timePrefix.length), signatures: fields };
      },
      write: (timestamp, value) => ({ [name]: timePrefix + timestamp + separator + value }),
    },
  );
}

/** Slack's scheme, which Zoom uses too. */
export const v0Hmac = (header: string, timestampHeader: string, timestampFormat?: TimestampFormat) =>
  timestampedHmac({
    header,
    timestampHeader,
    timestampFormat,
    prefix: 'v0=',
    encoding: 'hex',
    signed: ({ body }, timestamp) => [`v0:${timestamp}:`, body],
  });
