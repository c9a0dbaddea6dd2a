import { DAY_SECONDS } from '../units.ts';
import { fromBody, hasHeader } from './fields.ts';
import { handshakePayload } from './handshakes.ts';
import type { Provider } from './provider.ts';
import { emptyReply } from './replies.ts';
import { bodyHmac } from './schemes/hmac.ts';

export const notion: Provider = {
  name: 'notion',
  title: 'Notion',
  setup: `In the integration's Webhooks tab, create a subscription with this URL. Notion sends a verification token here.
Take it from the call history, paste it into Notion, and set it as the secret.`,
  testedAgainst: 'sdk',
  ...bodyHmac({ header: 'X-Notion-Signature', prefix: 'sha256=', encoding: 'hex' }),
  recognises: hasHeader('x-notion-signature'),

  // A signature under the token that the call itself carries proves nothing, so the token is only offered.
  async handshake(call) {
    const payload = handshakePayload(call);
    const token = payload?.at('verification_token');
    if (!token || typeof token !== 'string' || payload?.at('id') || payload?.at('type')) return undefined;
    return { reply: emptyReply(), offeredSecret: token };
  },

  eventId: fromBody('id'),
  eventType: fromBody('type'),
  retryHorizonSeconds: DAY_SECONDS,
};
