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

/** Checks each order, and tells the CRM of each of its line items. */
const orderFlow = (receiverUrl: string) => ({
  nodes: [
    {
      id: 'check',
      name: 'Check the order',
      type: 'validator',
      settings: { schema: { type: 'object', required: ['id', 'line_items'] } },
    },
    { id: 'each', name: 'Each item', type: 'split', settings: { path: 'payload.line_items' } },
    {
      id: 'shape',
      name: 'Shape the sale',
      type: 'transform',
      settings: { template: '{"order": {{$("Webhook").id}}, "product": {{payload.title}}}' },
    },
    { id: 'tell', name: 'Tell the CRM', type: 'http', settings: { url: `${receiverUrl}/crm` } },
  ],
  edges: [
    { from: 'webhook', to: 'check' },
    { from: 'check', to: 'each' },
    { from: 'each', to: 'shape' },
    { from: 'shape', to: 'tell' },
  ],
});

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
  const orders = await create('orders', 'shopify', to('warehouse', { retry: { maxRetries: 0 } }));
  await client.post(`/webhooks/${orders.webhook.id}/flow`, orderFlow(receiverUrl));
  return {
    orders,
    repository: await create('repository', 'github', to('builds')),
    payments: await create('payments', 'stripe', to('billing', { circuit }), to('analytics')),
  };
}

export type Senders = Awaited<ReturnType<typeof createWebhooks>>;
