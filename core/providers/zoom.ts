import { hex } from '@scure/base';
import { hmac } from '../crypto.ts';
import { HOUR_SECONDS } from '../units.ts';
import { bodyHashWith, fromBody, hasHeader } from './fields.ts';
import { handshakePayload } from './handshakes.ts';
import type { Provider } from './provider.ts';
import { jsonReply } from './replies.ts';
import { v0Hmac } from './schemes/hmac.ts';
import type { Timed } from './schemes/timestamps.ts';

/** With no colon, a token can never be the `v0:…` text that an event's signature covers. */
const PLAIN_TOKEN = /^[\w+/=-]{1,256}$/;

export const zoom: Provider<Timed> = {
  name: 'zoom',
  title: 'Zoom',
  setup: `In the Zoom App Marketplace, open the app's Access or Feature page and copy the Secret Token.
Save it here first: Zoom validates this URL with a challenge that needs the secret.`,
  testedAgainst: 'description',
  ...v0Hmac('x-zm-signature', 'x-zm-request-timestamp'),
  recognises: hasHeader('x-zm-signature'),

  // The answer is an HMAC under the signing key, so only Zoom may ask for one.
  async handshake(call, { verifiedSecret }) {
    const payload = handshakePayload(call);
    const plainToken = payload?.at('event') === 'endpoint.url_validation' && payload.textAt('payload', 'plainToken');
    if (!plainToken || !PLAIN_TOKEN.test(plainToken)) return undefined;
    const secret = await verifiedSecret();
    if (!secret) return undefined;
    return { reply: jsonReply({ plainToken, encryptedToken: hex.encode(await hmac('SHA-256', secret, plainToken)) }) };
  },

  eventId: bodyHashWith('event_ts'),
  eventType: fromBody('event'),
  retryHorizonSeconds: 2 * HOUR_SECONDS,
};
