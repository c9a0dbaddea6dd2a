// What the routes of the permissions test are aimed at. All of it is in the default organization's default workspace.
import { inLine, post } from '../flows/build.ts';
import type { Postern } from '../support/index.ts';
import { NO_OUTAGE_HANDLING, send } from '../support/scenario.ts';
import { join, newEmail, withKey } from './people.ts';

export interface Things {
  /** Makes one of a kind, or gives the one that was made before. */
  the: (kind: string) => Promise<Awaited<ReturnType<Postern['get']>>>;
  idOf: (kind: string) => Promise<string>;
  /** With the admin key. */
  postern: Postern;
  /** Answers 500. */
  targetUrl: string;
}

const ORDER = { order: 'A-1' };

/** By the first segment of a route's path: `webhooks` gives the `{id}` of `/webhooks/{id}/rotate`. */
const makers: Record<string, (things: Things) => Promise<{ id: string }>> = {
  organizations: async ({ postern }) => ({ id: (await postern.get('/me')).organizationId }),
  'default-workspace': async ({ postern }) => ({ id: (await postern.get('/me')).defaultWorkspaceId }),
  workspaces: ({ postern }) => postern.post('/workspaces', { name: 'Spare' }),
  members: async ({ postern, idOf }) =>
    join(postern, withKey(postern, postern.adminKey), 'viewer', [await idOf('default-workspace')]),
  invitations: ({ postern }) => postern.post('/invitations', { email: newEmail(), role: 'viewer' }),
  'api-keys': ({ postern }) => postern.post('/api-keys', { name: 'spare', scopes: ['keys:write'] }),
  'signing-secrets': ({ postern }) =>
    postern.post('/signing-secrets', { name: crypto.randomUUID(), secret: 'made-up' }),
  credentials: ({ postern, targetUrl }) =>
    postern.post('/credentials', { name: crypto.randomUUID(), settings: { type: 'chat', url: targetUrl } }),
  webhooks: ({ postern, targetUrl }) =>
    postern.post('/webhooks', {
      name: 'orders',
      dedup: { key: '{{payload.order}}', windowSeconds: 3600 },
      destinations: [{ url: targetUrl, retry: { maxRetries: 0 }, ...NO_OUTAGE_HANDLING }],
    }),
  destinations: async ({ the }) => (await the('webhooks')).destinations[0],
  async events({ postern, the }) {
    const { eventId } = await send((await the('webhooks')).url, ORDER);
    await postern.idle();
    return postern.get(`/events/${eventId}`);
  },
  deliveries: async ({ the }) => (await the('events')).deliveries[0],
  async calls({ postern, the, idOf }) {
    await the('events');
    await send((await the('webhooks')).url, ORDER);
    return (await postern.get(`/webhooks/${await idOf('webhooks')}/calls?outcome=deduplicated`)).data[0];
  },
  async 'flow-webhooks'({ postern, targetUrl }) {
    const webhook = await postern.post('/webhooks', { name: 'signups', internalCalls: true });
    await postern.post(`/webhooks/${webhook.id}/flow`, inLine(post('Send', targetUrl)));
    return webhook;
  },
  async runs({ postern, the }) {
    const { eventId } = await send((await the('flow-webhooks')).url, ORDER);
    await postern.idle();
    return (await postern.get(`/events/${eventId}`)).runs[0];
  },
  'link-targets': ({ postern }) => postern.post('/webhooks', { name: 'welcome', internalCalls: true }),
  links: async ({ postern, idOf }) =>
    postern.post('/links', { sourceId: await idOf('flow-webhooks'), targetId: await idOf('link-targets') }),
  async 'data-sources'({ postern }) {
    await postern.d1('CRM', 'CREATE TABLE IF NOT EXISTS contacts AS SELECT 1 AS id');
    return postern.post('/data-sources', { name: 'CRM', binding: 'CRM' });
  },
  views: async ({ postern, idOf }) =>
    postern.post('/views', { name: 'Contacts', dataSourceId: await idOf('data-sources'), table: 'contacts' }),
  'view-destinations': async ({ postern, idOf, targetUrl }) =>
    postern.post(`/views/${await idOf('views')}/destinations`, { url: targetUrl, retry: { maxRetries: 0 } }),
  async 'row-sends'({ postern, idOf }) {
    const destinationId = await idOf('view-destinations');
    const job = await postern.post(`/views/${await idOf('views')}/sends`, { destinationId, all: true });
    await postern.idle();
    return job;
  },
  'bulk-jobs': ({ postern }) => postern.post('/bulk-jobs', { action: 'cancel', filter: {} }),
};

export const kinds = Object.keys(makers);

export function newThings(postern: Postern, targetUrl: string) {
  const made = new Map<string, Promise<{ id: string }>>();
  const things: Things = {
    postern,
    targetUrl,
    the(kind) {
      if (!makers[kind]) throw new Error(`Add "${kind}" to the makers in test/accounts/things.ts.`);
      if (!made.has(kind)) made.set(kind, makers[kind](things));
      return made.get(kind)!;
    },
    idOf: async (kind) => (await things.the(kind)).id,
  };
  return things;
}
