import { DAY_SECONDS } from '../units.ts';
import { fromBody, hasHeader } from './fields.ts';
import type { Provider } from './provider.ts';
import { fieldListHmac } from './schemes/hmac.ts';
import type { Timed } from './schemes/timestamps.ts';

export const paddle: Provider<Timed> = {
  name: 'paddle',
  title: 'Paddle Billing',
  setup: `In Paddle, open Developer tools > Notifications and add a destination with this URL.
Copy its secret key, which starts with pdl_ntfset_.`,
  testedAgainst: 'sdk',
  ...fieldListHmac('Paddle-Signature', { timePrefix: 'ts=', prefix: 'h1=', separator: ';', joiner: ':' }),
  recognises: hasHeader('paddle-signature'),
  eventId: fromBody('event_id'),
  eventType: fromBody('event_type'),
  retryHorizonSeconds: 3 * DAY_SECONDS,
};
