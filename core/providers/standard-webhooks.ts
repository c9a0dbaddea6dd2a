import { base64 } from '@scure/base';
import { z } from 'zod';
import { hmac } from '../crypto.ts';
import { HOUR_SECONDS } from '../units.ts';
import { fromBody } from './fields.ts';
import type { Provider } from './provider.ts';
import { emptyReply } from './replies.ts';
import { type StandardOptions, hmacKeys, standardScheme } from './schemes/standard-webhooks.ts';
import { timedOptions } from './schemes/timestamps.ts';

export const standardWebhooks: Provider<StandardOptions> = {
  name: 'standard-webhooks',
  title: 'Standard Webhooks',
  setup: `Add this URL as an endpoint at the sender.
Copy the endpoint's secret (whsec_…) or its public key (whpk_…).`,
  testedAgainst: 'sdk',
  ...standardScheme,
  options: timedOptions().extend({
    endpointId: z
      .string()
      .trim()
      .regex(/^[^.]{1,200}$/, 'Expected up to 200 characters and no dot')
      .optional()
      .describe('Only for v2a signatures: the endpoint id that came with the public key.'),
  }),
  recognises: (headers) => 'webhook-id' in headers && 'webhook-signature' in headers,

  async handshake(call, { verifiedSecret }) {
    const challenge = call.headers['webhook-challenge'];
    const secret = challenge && (await verifiedSecret());
    const [key] = secret ? hmacKeys(secret) : [];
    if (!challenge || !key) return undefined;
    // The answer is made with a derived key, so it can sign no event.
    const answer = await hmac('SHA-256', await hmac('SHA-256', key, 'wev-v1'), challenge);
    return { reply: { ...emptyReply(204), headers: { 'webhook-challenge-response': `v1,${base64.encode(answer)}` } } };
  },

  eventType: fromBody('type'),
  // The specification's example schedule.
  retryHorizonSeconds: 76 * HOUR_SECONDS,
};
