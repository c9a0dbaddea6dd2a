import { dotted, fromHeader } from './fields.ts';
import type { Provider } from './provider.ts';
import { bodyHmac } from './schemes/hmac.ts';

export const github: Provider = {
  name: 'github',
  title: 'GitHub',
  setup: `In the repository or organization, open Settings > Webhooks and add this URL.
Make up a secret, and enter it both there and here.`,
  testedAgainst: 'sdk',
  ...bodyHmac({ header: 'X-Hub-Signature-256', prefix: 'sha256=', encoding: 'hex' }),
  signatureHeaders: () => ['x-hub-signature-256', 'x-hub-signature'],
  recognises: (headers) => 'x-github-delivery' in headers || 'x-github-event' in headers,
  eventId: fromHeader('x-github-delivery'),
  eventType: ({ headers, payload }) => dotted(headers['x-github-event'], payload.textAt('action')),
  // GitHub never retries. Its Redeliver button reuses the id, and whoever presses that wants the event again.
  retryHorizonSeconds: 0,
};
