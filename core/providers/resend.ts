import type { Provider } from './provider.ts';
import type { Timed } from './schemes/timestamps.ts';
import { svix } from './svix.ts';

export const resend: Provider<Timed> = {
  ...svix,
  name: 'resend',
  title: 'Resend',
  setup: `In Resend, open Webhooks and add this URL.
Copy the signing secret from the webhook's page. It starts with whsec_.`,
};
