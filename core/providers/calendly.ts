import { DAY_SECONDS, HOUR_SECONDS } from '../units.ts';
import { bodyHashWith, fromBody, hasHeader } from './fields.ts';
import type { Provider } from './provider.ts';
import { fieldListHmac } from './schemes/hmac.ts';
import { type Timed, timedOptions } from './schemes/timestamps.ts';

export const calendly: Provider<Timed> = {
  name: 'calendly',
  title: 'Calendly',
  setup: `Create a webhook subscription through Calendly's API, with this URL and a signing_key that you make up.
Enter that key here. An OAuth app has its own webhook signing key instead.`,
  testedAgainst: 'description',
  ...fieldListHmac('Calendly-Webhook-Signature'),
  // Calendly retries for a day, and does not promise to sign again.
  options: timedOptions(DAY_SECONDS + HOUR_SECONDS),
  recognises: hasHeader('calendly-webhook-signature'),
  eventId: bodyHashWith('created_at'),
  eventType: fromBody('event'),
  retryHorizonSeconds: DAY_SECONDS,
};
