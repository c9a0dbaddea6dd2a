import { DAY_SECONDS } from '../units.ts';
import { fromBody, hasHeader } from './fields.ts';
import type { Provider } from './provider.ts';
import { urlHmac } from './schemes/hmac.ts';

export const square: Provider = {
  name: 'square',
  title: 'Square',
  setup: `In the Developer Console, open Webhooks > Subscriptions and add this URL exactly as shown: Square signs it.
Copy the subscription's signature key.`,
  testedAgainst: 'sdk',
  ...urlHmac({ header: 'x-square-hmacsha256-signature', encoding: 'base64', signed: ({ url, body }) => [url, body] }),
  signsUrl: () => true,
  recognises: hasHeader('x-square-hmacsha256-signature'),
  eventId: fromBody('event_id'),
  eventType: fromBody('type'),
  retryHorizonSeconds: DAY_SECONDS,
};
