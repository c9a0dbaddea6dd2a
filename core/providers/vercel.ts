import { DAY_SECONDS } from '../units.ts';
import { fromBody, hasHeader } from './fields.ts';
import type { Provider } from './provider.ts';
import { bodyHmac } from './schemes/hmac.ts';

export const vercel: Provider = {
  name: 'vercel',
  title: 'Vercel',
  setup: `In the team's Settings, open Webhooks, add this URL and copy the secret, which is shown once.
For an integration's webhook, use its client secret.`,
  testedAgainst: 'description',
  ...bodyHmac({ header: 'x-vercel-signature', hash: 'SHA-1', encoding: 'hex' }),
  recognises: hasHeader('x-vercel-signature'),
  eventId: fromBody('id'),
  eventType: fromBody('type'),
  retryHorizonSeconds: DAY_SECONDS,
};
