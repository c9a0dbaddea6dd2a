import { HOUR_SECONDS } from '../units.ts';
import { hasHeader } from './fields.ts';
import type { Provider } from './provider.ts';
import { svixScheme } from './schemes/standard-webhooks.ts';
import type { Timed } from './schemes/timestamps.ts';

export const svix: Provider<Timed> = {
  name: 'svix',
  title: 'Svix',
  setup: `In the sender's webhook portal, add an endpoint with this URL.
Copy the endpoint's signing secret, which starts with whsec_.`,
  testedAgainst: 'sdk',
  ...svixScheme,
  recognises: hasHeader('svix-id'),
  eventType: ({ payload }) => payload.textAt('type') ?? payload.textAt('event_type'),
  retryHorizonSeconds: 28 * HOUR_SECONDS,
};
