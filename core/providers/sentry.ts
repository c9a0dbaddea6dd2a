import { dotted, hasHeader } from './fields.ts';
import type { Provider } from './provider.ts';
import { bodyHmac } from './schemes/hmac.ts';

const SEVERITIES = new Map<string | undefined, 'info' | 'warning' | 'critical'>([
  ['fatal', 'critical'],
  ['error', 'critical'],
  ['warning', 'warning'],
  ['info', 'info'],
  ['debug', 'info'],
]);

export const sentry: Provider = {
  name: 'sentry',
  title: 'Sentry',
  setup: `In Sentry's settings, open Custom Integrations and create an internal one with this URL as its webhook.
Save it, and copy its Client Secret.`,
  testedAgainst: 'description',
  ...bodyHmac({ header: 'Sentry-Hook-Signature', encoding: 'hex' }),
  recognises: hasHeader('sentry-hook-resource'),
  // Request-ID changes with each attempt, and an issue that is resolved twice can send the same body twice.
  eventId: () => undefined,
  eventType: ({ headers, payload }) => dotted(headers['sentry-hook-resource'], payload.textAt('action')),
  severity: ({ payload }) =>
    SEVERITIES.get(['issue', 'event', 'error'].map((key) => payload.textAt('data', key, 'level')).find(Boolean)),
  retryHorizonSeconds: 15 * 60,
};
