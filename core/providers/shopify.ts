import type { HeaderMap } from '../ingress/call.ts';
import { HOUR_SECONDS } from '../units.ts';
import type { Provider } from './provider.ts';
import { bodyHmac } from './schemes/hmac.ts';

const classic = bodyHmac({ header: 'X-Shopify-Hmac-Sha256', encoding: 'base64' });
/** Shopify's newer Events deliveries leave out the `X-`. */
const events = bodyHmac({ header: 'Shopify-Hmac-Sha256', encoding: 'base64' });

const own = (headers: HeaderMap, name: string) =>
  headers[`x-shopify-${name}`] || headers[`shopify-${name}`] || undefined;

export const shopify: Provider = {
  name: 'shopify',
  title: 'Shopify',
  setup: `For an app's webhooks, copy the app's client secret.
For those made in a shop's admin, copy the key shown under Settings > Notifications > Webhooks.`,
  testedAgainst: 'sdk',
  ...classic,
  signatureHeaders: () => ['x-shopify-hmac-sha256', 'shopify-hmac-sha256'],
  verify: (call, keying) => ('shopify-hmac-sha256' in call.headers ? events : classic).verify(call, keying),
  recognises: (headers) => Boolean(own(headers, 'topic') ?? own(headers, 'webhook-id')),
  // The event id is shared by everything that one action of a merchant sets off.
  eventId: ({ headers }) => own(headers, 'webhook-id'),
  eventType: ({ headers }) => own(headers, 'topic'),
  retryHorizonSeconds: 4 * HOUR_SECONDS,
};
