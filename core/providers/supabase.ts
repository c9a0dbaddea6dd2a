import { jsonReply } from '../ingress/replies.ts';
import { fromBody } from './fields.ts';
import type { Provider } from './provider.ts';
import { standardScheme } from './schemes/standard-webhooks.ts';
import type { Timed } from './schemes/timestamps.ts';

export const supabase: Provider<Timed> = {
  name: 'supabase',
  title: 'Supabase Auth',
  setup: `In the project, open Authentication > Hooks and add an HTTPS hook with this URL.
Generate its secret and copy all of it: v1,whsec_…`,
  testedAgainst: 'description',
  ...standardScheme,
  // The reply is the hook's result, and an empty object asks for no change.
  reply: () => jsonReply(200, {}),
  // Supabase makes a new webhook-id for each attempt.
  eventId: fromBody('metadata', 'uuid'),
  eventType: fromBody('metadata', 'name'),
  retryHorizonSeconds: 5,
};
