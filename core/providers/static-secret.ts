import type { z } from 'zod';
import type { Call } from '../ingress/call.ts';
import { textLimits } from '../limits.ts';
import type { Provider, Zod } from './provider.ts';
import { Refusal, headerName, isSecret, mismatch, requiredHeader, verifier, withHeaders } from './schemes/scheme.ts';

const DEFAULT_HEADER = 'X-Webhook-Secret';

const schema = (z: Zod) =>
  z
    .object({
      header: headerName(z).optional().describe(`The header that holds the secret. With no query, ${DEFAULT_HEADER}.`),
      query: z
        .string()
        .trim()
        .min(1)
        .max(textLimits.headerName)
        .optional()
        .describe('The query parameter that holds the secret.'),
    })
    .refine(({ header, query }) => !header || !query, {
      path: ['query'],
      error: 'Set either header or query, not both',
    });

type Options = z.infer<ReturnType<typeof schema>>;

function inHeader(call: Call, header: string): string[] {
  const value = requiredHeader(call, header);
  return header.toLowerCase() === 'authorization' ? [value, value.replace(/^Bearer +/i, '')] : [value];
}

function inQuery(call: Call, name: string): string[] {
  const { search, searchParams } = new URL(call.url);
  const value = searchParams.get(name);
  if (!value) throw new Refusal(`${name} parameter missing`);
  // A secret is often pasted into a URL with its plus signs unescaped.
  return [value, new URLSearchParams(search.replaceAll('+', '%2B')).get(name) ?? value];
}

export const staticSecret: Provider<Options> = {
  name: 'static-secret',
  title: 'Static secret',
  setup: `Make up a long random secret, and choose the header or query parameter that will carry it.
Have the sender put it in every call.`,
  testedAgainst: 'description',
  options: { schema },
  credentials: ({ header = DEFAULT_HEADER, query }) =>
    query ? { query: [query] } : { headers: [header.toLowerCase()] },
  signatureHeaders: () => [],

  verify: verifier<Options>(async (call, { secret, options: { header = DEFAULT_HEADER, query } }) => {
    const given = query ? inQuery(call, query) : inHeader(call, header);
    const matches = await Promise.all(given.map((value) => isSecret(value, secret)));
    if (!matches.includes(true)) throw mismatch(query ?? header);
  }),

  async sign(call, { secret, options: { header = DEFAULT_HEADER, query } }) {
    if (!query) return withHeaders(call, { [header.toLowerCase()]: secret });
    const url = new URL(call.url);
    url.searchParams.set(query, secret);
    return { ...call, url: url.href };
  },

  eventId: () => undefined,
  eventType: () => undefined,
  retryHorizonSeconds: 0,
};
