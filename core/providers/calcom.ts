import { bodyHashWith, fromBody, hasHeader } from './fields.ts';
import type { Provider } from './provider.ts';
import { type HmacRule, bodyHmac, requireHmac } from './schemes/hmac.ts';
import { Refusal, headerOf, verifier } from './schemes/scheme.ts';

const HEADER = 'X-Cal-Signature-256';
const rule: HmacRule = { header: HEADER, encoding: 'hex' };

export const calcom: Provider = {
  name: 'calcom',
  title: 'Cal.com',
  setup: `In Cal.com, open Settings > Developer > Webhooks and add this URL.
Make up a secret, and enter it both there and here.`,
  testedAgainst: 'description',
  ...bodyHmac(rule),
  verify: verifier(async (call, { secret }) => {
    if (headerOf(call, HEADER) === 'no-secret-provided') throw new Refusal('the webhook at Cal.com has no secret');
    await requireHmac(rule, call, secret);
  }),
  recognises: hasHeader('x-cal-signature-256'),
  eventId: bodyHashWith('createdAt'),
  eventType: fromBody('triggerEvent'),
  retryHorizonSeconds: 0,
};
