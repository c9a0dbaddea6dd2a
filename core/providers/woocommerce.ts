import { toText } from '../bytes.ts';
import { dotted, fromHeader, hasHeader, withBodyHash } from './fields.ts';
import { handshakePayload } from './handshakes.ts';
import type { Provider } from './provider.ts';
import { emptyReply } from './replies.ts';
import { bodyHmac } from './schemes/hmac.ts';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#039': "'", '#39': "'" };

/** WordPress stores the secret HTML-escaped, and WooCommerce decodes it before signing. */
const unescaped = (secret: string) =>
  secret.replace(/&(amp|lt|gt|quot|#0?39);/g, (entity, name: string) => ENTITIES[name] ?? entity);

export const woocommerce: Provider = {
  name: 'woocommerce',
  title: 'WooCommerce',
  setup: `In WordPress, open WooCommerce > Settings > Advanced > Webhooks and add this URL.
Make up a secret, and enter it both there and here.`,
  testedAgainst: 'description',
  ...bodyHmac({ header: 'X-WC-Webhook-Signature', encoding: 'base64', key: unescaped }),
  recognises: hasHeader('x-wc-webhook-topic'),

  async handshake(call) {
    if (!handshakePayload(call) || 'x-wc-webhook-topic' in call.headers) return undefined;
    return /^webhook_id=\d+$/.test(toText(call.body)) ? { reply: emptyReply() } : undefined;
  },

  // The delivery id is shared by everything that one subscription sends within a second.
  eventId(call) {
    const delivery = call.headers['x-wc-webhook-delivery-id'];
    return withBodyHash(delivery && dotted(delivery, call.headers['x-wc-webhook-topic']), call);
  },
  eventType: fromHeader('x-wc-webhook-topic'),
  retryHorizonSeconds: 0,
};
