import { hex } from '@scure/base';
import type { Call } from '../ingress/call.ts';
import { jsonReply } from '../ingress/replies.ts';
import { hmac } from '../secrets/crypto.ts';
import { HOUR_SECONDS } from '../units.ts';
import { bodyHashWith, fromBody, hasHeader } from './fields.ts';
import { handshakePayload } from './handshakes.ts';
import type { Provider } from './provider.ts';
import { v0Hmac } from './schemes/hmac.ts';
import { type Timed, timedOptions } from './schemes/timestamps.ts';

/** With no colon, a token can never be the `v0:…` text that an event's signature covers. */
const PLAIN_TOKEN = /^[\w+/=-]{1,256}$/;

const TIMESTAMP = 'x-zm-request-timestamp';
const inSeconds = v0Hmac('x-zm-signature', TIMESTAMP);
const inMilliseconds = v0Hmac('x-zm-signature', TIMESTAMP, 'milliseconds');

/** Accounts of Zoom's timestamp differ on its unit, and the number of digits settles it. */
const schemeOf = (call: Call) => (call.headers[TIMESTAMP]?.length === 13 ? inMilliseconds : inSeconds);

export const zoom: Provider<Timed> = {
  name: 'zoom',
  title: 'Zoom',
  setup: `In the Zoom App Marketplace, open the app's Access or Feature page and copy the Secret Token.
Save it here first: Zoom validates this URL with a challenge that needs the secret.`,
  testedAgainst: 'sdk',
  ...inSeconds,
  // The last retry comes after 85 minutes, and Zoom does not promise to sign it again.
  options: timedOptions(2 * HOUR_SECONDS),
  verify: (call, keying) => schemeOf(call).verify(call, keying),
  signAfresh: (call, keying) => schemeOf(call).signAfresh(call, keying),
  recognises: hasHeader('x-zm-signature'),

  // The answer is an HMAC under the signing key, so only Zoom may ask for one.
  async handshake(call, { verifiedSecret }) {
    const payload = handshakePayload(call);
    const plainToken = payload?.at('event') === 'endpoint.url_validation' && payload.textAt('payload', 'plainToken');
    if (!plainToken || !PLAIN_TOKEN.test(plainToken)) return undefined;
    const secret = await verifiedSecret();
    if (!secret) return undefined;
    return {
      reply: jsonReply(200, { plainToken, encryptedToken: hex.encode(await hmac('SHA-256', secret, plainToken)) }),
    };
  },

  eventId: bodyHashWith('event_ts'),
  eventType: fromBody('event'),
  retryHorizonSeconds: 2 * HOUR_SECONDS,
};
