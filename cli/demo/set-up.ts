import { randomBytes } from 'node:crypto';
import type { OwnerLinkView } from '../../core/api/account.ts';
import type { WebhookView } from '../../core/api/webhook.ts';
import type { Client } from '../client.ts';

export interface Sender {
  webhook: WebhookView;
  provider: string;
  secret: string;
}

export async function createOwner(client: Client) {
  const account = { email: 'demo@example.com', password: randomBytes(8).toString('hex') };
  const link = await client.post<OwnerLinkView>('/owner-links', {});
  await client.post('/setup', {
    token: new URL(link.url).hash.slice(1),
    name: 'Demo owner',
    organizationName: 'Demo',
    ...account,
  });
  return account;
}

/** Waits are seconds where the defaults are minutes, so that there is something to watch. */
export async function createWebhooks(client: Client, receiverUrl: string, paceSeconds: number) {
  const seconds = (beats: number) => Math.max(1, beats * paceSeconds);
  const to = (name: string, settings?: object) => ({
    name,
    url: `${receiverUrl}/${name}`,
    retry: { strategy: 'linear', delaySeconds: seconds(2) },
    ...settings,
  });
  async function create(name: string, provider: string, ...destinations: object[]): Promise<Sender> {
    const secret = `whsec_${randomBytes(24).toString('hex')}`;
    const webhook = await client.post<WebhookView>('/webhooks', {
      name,
      verification: { provider, secret },
      destinations,
    });
    return { webhook, provider, secret };
  }
  const circuit = { failureThreshold: 4, cooldownSeconds: seconds(10) };
  return {
    orders: await create('orders', 'shopify', to('warehouse', { retry: { maxRetries: 0 } })),
    repository: await create('repository', 'github', to('builds')),
    payments: await create('payments', 'stripe', to('billing', { circuit }), to('analytics')),
  };
}

export type Senders = Awaited<ReturnType<typeof createWebhooks>>;
