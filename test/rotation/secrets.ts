import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import type { apiClient } from '../support/api.ts';
import { startReceiver } from '../support/receiver.ts';
import { githubHeaders, send } from '../support/scenario.ts';
import { until } from '../support/until.ts';

/** A webhook with a secret of each kind, and a check that uses them all. */
export async function webhookWithSecrets(api: ReturnType<typeof apiClient>) {
  const receiver = await startReceiver();
  const secret = crypto.randomUUID();
  const { id: secretId } = await api.post('/signing-secrets', { name: `shared ${crypto.randomUUID()}`, secret });
  const webhook = await api.post('/webhooks', {
    name: `orders ${secretId}`,
    verification: { provider: 'github', secretId },
    destinations: [{ url: receiver.url, headers: { 'x-partner': 'private' } }],
  });

  return async function expectRelay() {
    const body = JSON.stringify({ id: crypto.randomUUID() });
    expect((await send(webhook.url, body, await githubHeaders(secret, body))).status).toBe(200);
    // A restart may repeat the delivery before.
    const { text, headers } = await until(() => receiver.requests.find((request) => request.text === body));
    expect(headers['x-partner']).toBe('private');
    expect(new Webhook(webhook.destinations[0].signingSecret).verify(text, headers)).toEqual(JSON.parse(body));
  };
}
