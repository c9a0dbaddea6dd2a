import { hex } from '@scure/base';
import { randomBytes } from '../bytes.ts';
import { isObject } from '../payloads/value.ts';
import { hmac } from '../secrets/crypto.ts';
import { HOUR_SECONDS } from '../units.ts';
import { fieldsOf, fromBody, withJsonBody } from './fields.ts';
import type { Provider, ReceivedCall } from './provider.ts';
import { Refusal, decoded, requireMatch, verifier } from './schemes/scheme.ts';
import { type Timed, requireRecent, timedOptions, unixSeconds } from './schemes/timestamps.ts';

/** JSON has these fields under `signature`. The forms of inbound routes have them at the top. */
const signatureField = ({ payload }: ReceivedCall, name: string) =>
  (isObject(payload.at('signature')) ? payload.textAt('signature', name) : payload.textAt(name)) || undefined;

function requiredField(call: ReceivedCall, name: string): string {
  const value = signatureField(call, name);
  if (!value) throw new Refusal(`${name} missing from the body`);
  return value;
}

export const mailgun: Provider<Timed> = {
  name: 'mailgun',
  title: 'Mailgun',
  setup: `In Mailgun, open Webhooks and add this URL for the events that you want.
Copy the HTTP webhook signing key, which is not the API key.`,
  testedAgainst: 'description',
  // A retry carries the first attempt's signature, and the last comes after 8 hours.
  options: timedOptions(9 * HOUR_SECONDS),
  signatureHeaders: () => [],
  isSignedInBody: (call) => signatureField(call, 'signature') !== undefined,

  verify: verifier(async (call, keying) => {
    const parsed = call.payload.parse();
    if (!parsed.ok) throw new Refusal('signature missing: the body, which holds it, cannot be parsed');
    const signatures = [requiredField(call, 'signature'), signatureField(call, 'parent-signature')];
    const given = signatures.flatMap((text) => (text && decoded('hex', text)) || []);
    if (given.length === 0) throw new Refusal('signature malformed: expected an HMAC-SHA-256 in hex');
    const timestamp = requiredField(call, 'timestamp');
    const token = requiredField(call, 'token');
    requireRecent(timestamp, keying);
    requireMatch('signature', given, [await hmac('SHA-256', keying.secret, timestamp, token)]);
  }),

  async sign(call, { secret, now }) {
    const timestamp = unixSeconds(now);
    const token = hex.encode(randomBytes(25));
    const signature = hex.encode(await hmac('SHA-256', secret, timestamp, token));
    return withJsonBody(call, { ...fieldsOf(call, 'event-data'), signature: { timestamp, token, signature } });
  },

  // Only time and token are signed. With the token as the key, a captured signature cannot bring in a second body.
  eventId: (call) => signatureField(call, 'token'),
  eventType: fromBody('event-data', 'event'),
  retryHorizonSeconds: 8 * HOUR_SECONDS,
};
