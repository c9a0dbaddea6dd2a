import { z } from 'zod';
import type { Bytes } from '../bytes.ts';
import type { Call } from '../ingress/call.ts';
import { providerLimits } from '../limits.ts';
import type { Provider } from './provider.ts';
import { type HmacRule, bodyHmac, timestampedHmac, urlHmac } from './schemes/hmac.ts';
import { Refusal, type Scheme, decoded, headerName, headerOf } from './schemes/scheme.ts';
import { timedOptions } from './schemes/timestamps.ts';

const HASHES = { sha1: 'SHA-1', sha256: 'SHA-256', sha384: 'SHA-384', sha512: 'SHA-512' } as const;

/** Splitting on it leaves text at even places and placeholders at odd ones. Doubled braces, as in templates, work too. */
const PLACEHOLDER = /\{\{? *([\w:.-]+) *\}?\}/;
const KNOWN_PLACEHOLDER = /^(body|timestamp|url|method|header:.+)$/;

const placeholdersOf = (signedString: string) => signedString.split(PLACEHOLDER).filter((_, place) => place % 2);

const options = z
  .object({
    header: headerName.default('X-Signature').describe('The header that holds the signature.'),
    algorithm: z.enum(['sha1', 'sha256', 'sha384', 'sha512']).default('sha256').describe('The hash of the HMAC.'),
    encoding: z.enum(['hex', 'base64', 'base64url']).default('hex').describe('How the signature is written.'),
    prefix: z
      .string()
      .max(providerLimits.prefixCharacters)
      .regex(/^([!-~][ -~]*)?$/, 'Expected ASCII characters that do not start with a space')
      .default('')
      .describe('Text before the signature, such as sha256=.'),
    signedString: z
      .string()
      .max(providerLimits.signedStringCharacters)
      .default('{body}')
      .describe('What is signed: text with {body} and, if needed, {timestamp}, {url}, {method} and {header:Name}.'),
    secretEncoding: z.enum(['text', 'hex', 'base64']).default('text').describe('How the secret becomes the key.'),
    timestampHeader: headerName.optional().describe('The header that holds {timestamp}.'),
    timestampFormat: z
      .enum(['seconds', 'milliseconds', 'iso8601'])
      .default('seconds')
      .describe('How that time is written.'),
    ...timedOptions().shape,
  })
  .superRefine(({ signedString, timestampHeader }, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    const names = placeholdersOf(signedString);
    const unknown = names.find((name) => !KNOWN_PLACEHOLDER.test(name));
    if (unknown)
      refuse('signedString', `{${unknown}} is none of {body}, {timestamp}, {url}, {method} and {header:Name}`);
    if (names.filter((name) => name === 'body').length !== 1) refuse('signedString', 'Must hold {body} once');
    if (names.includes('timestamp') && !timestampHeader) refuse('timestampHeader', 'Required to sign {timestamp}');
    if (timestampHeader && !names.includes('timestamp')) {
      refuse('signedString', 'Must hold {timestamp}, as in {timestamp}.{body}: an unsigned time proves nothing');
    }
  });

type Options = z.infer<typeof options>;

function valueOf(name: string, call: Call, timestamp: string): string | Bytes {
  if (name === 'timestamp') return timestamp;
  if (name === 'body' || name === 'url' || name === 'method') return call[name];
  return headerOf(call, name.slice('header:'.length)) ?? '';
}

const keyOf = (secret: string, { secretEncoding }: Options) =>
  secretEncoding === 'text' ? secret : decoded(secretEncoding, secret);

const keyProblem = ({ secretEncoding }: Options) => `The secret is not ${secretEncoding}, as secretEncoding says.`;

function schemeFor(settings: Options): Scheme<Options> {
  const { header, algorithm, encoding, prefix, signedString, timestampHeader, timestampFormat } = settings;
  const rule: HmacRule = {
    header,
    hash: HASHES[algorithm],
    encoding,
    prefix,
    key(secret) {
      const key = keyOf(secret, settings);
      if (!key) throw new Refusal(keyProblem(settings));
      return key;
    },
    signed: (call, timestamp) =>
      signedString.split(PLACEHOLDER).map((part, place) => (place % 2 ? valueOf(part, call, timestamp) : part)),
  };
  if (timestampHeader) return timestampedHmac({ ...rule, timestampHeader, timestampFormat });
  return placeholdersOf(signedString).includes('url') ? urlHmac(rule) : bodyHmac(rule);
}

export const customHmac: Provider<Options> = {
  name: 'hmac',
  title: 'Custom HMAC',
  setup: `Copy the secret from the sender, or make one up and give it to the sender.
Take header, algorithm, encoding and signed string from the sender's documentation.`,
  testedAgainst: 'description',
  options,
  secretProblem: (secret, settings) => (keyOf(secret, settings) ? undefined : keyProblem(settings)),
  signatureHeaders: (settings) => schemeFor(settings).signatureHeaders(settings),
  signsUrl: ({ signedString }) => placeholdersOf(signedString).includes('url'),
  verify: (call, keying) => schemeFor(keying.options).verify(call, keying),
  sign: (call, keying) => schemeFor(keying.options).sign(call, keying),
  signAfresh: async (call, keying) => schemeFor(keying.options).signAfresh?.(call, keying) ?? { headers: {} },
  eventId: () => undefined,
  eventType: () => undefined,
  retryHorizonSeconds: 0,
};
