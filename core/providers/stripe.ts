import { DAY_SECONDS } from '../units.ts';
import { fromBody, hasHeader } from './fields.ts';
import type { Provider } from './provider.ts';
import { fieldListHmac } from './schemes/hmac.ts';
import type { Timed } from './schemes/timestamps.ts';

export const stripe: Provider<Timed> = {
  name: 'stripe',
  title: 'Stripe',
  setup: `In the Stripe Dashboard, open Workbench > Webhooks and add a destination with this URL.
Reveal its signing secret, which starts with whsec_.`,
  testedAgainst: 'sdk',
  ...fieldListHmac('Stripe-Signature'),
  secretProblem: (secret) =>
    /^[spr]k_(live|test)_/.test(secret) ? 'This is an API key. The signing secret starts with whsec_.' : undefined,
  recognises: hasHeader('stripe-signature'),
  eventId: fromBody('id'),
  eventType: fromBody('type'),
  retryHorizonSeconds: 3 * DAY_SECONDS,
};
