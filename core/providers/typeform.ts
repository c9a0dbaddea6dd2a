import { HOUR_SECONDS } from '../units.ts';
import { fromBody, hasHeader } from './fields.ts';
import type { Provider } from './provider.ts';
import { bodyHmac } from './schemes/hmac.ts';

export const typeform: Provider = {
  name: 'typeform',
  title: 'Typeform',
  setup: `In the form, open Connect > Webhooks and add this URL.
Edit that webhook, make up a secret, and enter it both there and here.`,
  testedAgainst: 'description',
  ...bodyHmac({ header: 'Typeform-Signature', prefix: 'sha256=', encoding: 'base64' }),
  recognises: hasHeader('typeform-signature'),
  eventId: fromBody('event_id'),
  eventType: fromBody('event_type'),
  retryHorizonSeconds: 10 * HOUR_SECONDS,
};
