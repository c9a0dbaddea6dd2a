import { HOUR_SECONDS } from '../units.ts';
import { fromBody, hasHeader, withBodyHash } from './fields.ts';
import type { Provider } from './provider.ts';
import { bodyHmac } from './schemes/hmac.ts';

export const jira: Provider = {
  name: 'jira',
  title: 'Jira Cloud',
  setup: `As a Jira admin, open Settings > System > WebHooks and add this URL.
Generate a secret there and copy it before you save: it is shown once.`,
  testedAgainst: 'vector',
  ...bodyHmac({ header: 'X-Hub-Signature', prefix: 'sha256=', encoding: 'hex' }),
  recognises: hasHeader('x-atlassian-webhook-identifier'),
  // The identifier is unique only within one site.
  eventId: (call) => withBodyHash(call.headers['x-atlassian-webhook-identifier'], call),
  eventType: fromBody('webhookEvent'),
  retryHorizonSeconds: 2 * HOUR_SECONDS,
};
