import { HOUR_SECONDS } from '../units.ts';
import { dotted, fieldsOf, fromHeader, withJsonBody } from './fields.ts';
import type { Provider } from './provider.ts';
import { type HmacRule, bodyHmac, requireHmac } from './schemes/hmac.ts';
import { Refusal, verifier } from './schemes/scheme.ts';
import { type Timed, requireRecent, timedOptions } from './schemes/timestamps.ts';

const rule: HmacRule = { header: 'Linear-Signature', encoding: 'hex' };
const scheme = bodyHmac(rule);

export const linear: Provider<Timed> = {
  name: 'linear',
  title: 'Linear',
  setup: `In Linear, open Settings > API > Webhooks and add this URL.
Copy the signing secret from the webhook's page.`,
  testedAgainst: 'sdk',
  ...scheme,
  options: timedOptions(60),
  recognises: (headers) => 'linear-delivery' in headers || 'linear-signature' in headers,

  verify: verifier(async (call, keying) => {
    await requireHmac(rule, call, keying.secret);
    // The Linear-Timestamp header is not signed.
    const timestamp = call.payload.textAt('webhookTimestamp');
    if (!timestamp) throw new Refusal('webhookTimestamp missing from the body');
    requireRecent(timestamp, keying, 'milliseconds');
  }),
  sign: (call, keying) =>
    scheme.sign(withJsonBody(call, { ...fieldsOf(call, 'data'), webhookTimestamp: keying.now }), keying),

  eventId: fromHeader('linear-delivery'),
  eventType: ({ headers, payload }) =>
    dotted(payload.textAt('type') ?? headers['linear-event'], payload.textAt('action')),
  retryHorizonSeconds: 8 * HOUR_SECONDS,
};
