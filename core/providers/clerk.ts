import type { Provider } from './provider.ts';
import type { Timed } from './schemes/timestamps.ts';
import { svix } from './svix.ts';

export const clerk: Provider<Timed> = {
  ...svix,
  name: 'clerk',
  title: 'Clerk',
  setup: `In the Clerk Dashboard, open Webhooks and add an endpoint with this URL.
Copy the endpoint's signing secret, which starts with whsec_.`,
};
