import { providerLimits } from '../limits.ts';
import { HOUR_SECONDS } from '../units.ts';
import { fromBody } from './fields.ts';
import type { Provider } from './provider.ts';
import { emptyReply } from './replies.ts';
import { type StandardOptions, challengeResponse, standardScheme } from './schemes/standard-webhooks.ts';
import { timedOptions } from './schemes/timestamps.ts';

export const standardWebhooks: Provider<StandardOptions> = {
  name: 'standard-webhooks',
  title: 'Standard Webhooks',
  setup: `Add this URL as an endpoint at the sender.
Copy the endpoint's secret (whsec_…) or its public key (whpk_…).`,
  testedAgainst: 'sdk',
  ...standardScheme,
  options: {
    ...timedOptions(),
    schema: (z) =>
      timedOptions()
        .schema(z)
        .extend({
          endpointId: z
            .string()
            .trim()
            .max(providerLimits.endpointIdCharacters)
            .regex(/^[^.]+$/, 'Expected an id without a dot')
            .optional()
            .describe('Only for v2a signatures: the endpoint id that came with the public key.'),
        }),
  },
  recognises: (headers) => 'webhook-id' in headers && 'webhook-signature' in headers,

  async handshake(call, { options, verifiedSecret }) {
    const challenge = call.headers['webhook-challenge'];
    const secret = challenge && (await verifiedSecret());
    if (!challenge || !secret) return undefined;
    const headers = { 'webhook-challenge-response': await challengeResponse(secret, challenge, options.endpointId) };
    return { reply: { ...emptyReply(204), headers } };
  },

  eventType: fromBody('type'),
  // The specification's example schedule.
  retryHorizonSeconds: 76 * HOUR_SECONDS,
};
