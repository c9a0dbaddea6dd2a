import { DAY_SECONDS } from '../units.ts';
import { fromBody } from './fields.ts';
import type { Provider } from './provider.ts';
import { standardScheme } from './schemes/standard-webhooks.ts';
import type { Timed } from './schemes/timestamps.ts';

export const openai: Provider<Timed> = {
  name: 'openai',
  title: 'OpenAI',
  setup: `In the project's settings on the OpenAI platform, open Webhooks and add this URL.
Copy the signing secret, which starts with whsec_ and is shown once.`,
  testedAgainst: 'sdk',
  ...standardScheme,
  eventType: fromBody('type'),
  retryHorizonSeconds: 3 * DAY_SECONDS,
};
