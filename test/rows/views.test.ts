// A view's webhook and destinations, and who may see what it sent.
import { afterEach, describe, expect, test } from 'vitest';
import { roleScopes } from '../../core/api/scopes.ts';
import { newKey } from '../accounts/people.ts';
import { closedPortUrl } from '../support/index.ts';
import { relay } from '../support/scenario.ts';
import { useD1 } from './databases.ts';

const { postern, refusal, d1 } = useD1({ names: { 'db.example.com': ['10.0.0.7'] } });
afterEach(() => postern.heal());

describe('a view', () => {
  test('gives new destinations the row defaults, and never a circuit or auto-recovery', async () => {
    const it = await d1.contactsView({ destination: { retry: { maxRetries: 2 } } });
    expect(it.destination).toMatchObject({
      signatureHeader: 'Postern-Signature',
      timeoutSeconds: 30,
      retry: { maxRetries: 2, delaySeconds: 1, factor: 4, jitter: 0, retryOn: ['5xx', 429, 'no-answer'] },
      circuit: { enabled: false },
      recovery: { enabled: false },
    });
    const { url } = it.receiver;
    expect(await refusal('POST', `${it.path}/destinations`, { url, circuit: { enabled: true } })).toContain(
      '422 circuit',
    );
    expect(await refusal('PATCH', `/destinations/${it.destination.id}`, { recovery: { enabled: true } })).toContain(
      '422 recovery',
    );
    expect(await refusal('POST', `${it.path}/destinations`, { url: 'https://db.example.com' })).toContain(
      'private address',
    );
    expect((await postern.post(`${it.path}/destinations`, { url, format: 'slack' })).signatureHeader).toBeNull();
  });

  test('sends only to its own destinations that are enabled and not paused', async () => {
    const it = await d1.contactsView();
    const sendTo = ({ id }) => refusal('POST', `${it.path}/sends`, { destinationId: id, all: true });
    expect(await sendTo((await relay(postern)).destination)).toBe(
      '422 destinationId: is not a destination of this view',
    );
    await postern.patch(`/destinations/${it.destination.id}`, { paused: true });
    expect(await sendTo(it.destination)).toMatch(/^409 .* is paused/);

    await postern.patch(`/destinations/${it.destination.id}`, { paused: false });
    await postern.fault('QUEUE', 'hold');
    const job = await it.start({ all: true });
    await postern.patch(`/destinations/${it.destination.id}`, { enabled: false });
    await postern.heal();
    expect(await it.progress(job)).toMatchObject({ status: 'failed', reason: expect.stringContaining('disabled') });
    expect(await sendTo(it.destination)).toMatch(/^409 .* is disabled/);
    expect(it.receiver.requests).toEqual([]);
  });

  test('has a webhook with no public URL and no flow, which only the view changes', async () => {
    const { view, path, destination } = await d1.contactsView();
    const webhook = `/webhooks/${view.webhookId}`;
    const { url } = await postern.get(webhook);
    expect((await fetch(url, { method: 'POST', body: '{}' })).status).toBe(403);
    expect(JSON.stringify(await postern.get('/webhooks'))).not.toContain(view.webhookId);
    for (const [method, suffix, body] of [
      ['PATCH', '', { publicUrl: true }],
      ['DELETE', ''],
      ['POST', '/rotate'],
      ['POST', '/test'],
      ['POST', '/destinations', { url: await closedPortUrl() }],
      ['POST', '/flow', { nodes: [], edges: [] }],
    ] as const) {
      expect(await refusal(method, webhook + suffix, body), `${method} ${suffix}`).toContain(
        '409 This webhook belongs to a view',
      );
    }
    expect(await refusal('PATCH', '/workspaces/ws_default', { alertWebhookId: view.webhookId })).toContain('422');
    const { id: otherId } = await postern.post('/webhooks', { name: 'orders', internalCalls: true });
    expect(await refusal('POST', '/links', { sourceId: view.webhookId, targetId: otherId })).toContain('422 sourceId');
    expect(await refusal('POST', '/links', { sourceId: otherId, targetId: view.webhookId })).toContain('422 targetId');
    expect(await refusal('PATCH', `/destinations/${destination.id}`, { chainTo: otherId })).toContain('422 chainTo');
    await postern.patch(path, { name: 'Renamed' });
    expect(await postern.get(webhook)).toMatchObject({ name: 'Renamed', publicUrl: false });
  });

  test('is deleted with its log, and before its source', async () => {
    const source = await postern.post('/data-sources', { name: 'Spare', binding: 'CRM' });
    const it = await d1.contactsView({ dataSourceId: source.id, answer: 400 });
    const job = await it.send();
    expect(await refusal('DELETE', `/data-sources/${source.id}`)).toBe('409 Delete its views first.');
    expect(await refusal('DELETE', it.path)).toContain('409 Deleting it would lose');
    await postern.delete(`${it.path}?force=true`);
    await postern.delete(`/data-sources/${source.id}`);
    for (const path of [it.path, `/row-sends/${job.id}`, `/events/${job.eventId}`, `/data-sources/${source.id}`]) {
      expect((await postern.api('GET', path)).status, `GET ${path}`).toBe(404);
    }
  });

  test('and its webhook keep the name of the change that won', async () => {
    const { path, view } = await d1.contactsView();
    const rename = (name: string) =>
      postern.api('PATCH', path, { name }, { headers: { 'if-match': `${view.revision}` } });
    await postern.fault('DB', 'hang', { method: 'batch', times: 1 });
    const both = [rename('One'), rename('Other')];
    const winner = await Promise.race(both);
    await postern.heal();
    expect((await Promise.all(both)).filter(({ status }) => status === 200)).toEqual([winner]);
    expect((await postern.get(`/webhooks/${view.webhookId}`)).name).toBe(winner.body.name);
  });
});

test.for([
  ['viewer', 403, 0],
  ['member', 200, 1],
] as const)('a %s who asks the history for sent rows gets %i', async ([role, status, listed]) => {
  const it = await d1.contactsView({ answer: ({ text }) => ({ status: 422, body: text }) });
  const { eventId, deliveryId } = await it.send();
  const key = await newKey(postern, postern, roleScopes[role]);
  for (const [method, path, body] of [
    ['GET', `/events/${eventId}`],
    ['GET', `/events/${eventId}/body`],
    ['POST', `/events/${eventId}/preview`, { template: '{{payload}}' }],
    ['GET', `/calls/${eventId.replace('evt_', 'call_')}/body`],
    ['GET', `/deliveries/${deliveryId}`],
    ['GET', `/deliveries/${deliveryId}/attempts`],
    ['GET', `/deliveries/${deliveryId}/body`],
  ] as const) {
    const answer = await key.call(method, path, body);
    expect
      .soft([answer.status, JSON.stringify(answer.body).includes('Utrecht')], `${method} ${path}`)
      .toEqual([status, status === 200]);
  }
  for (const path of [
    '/events?',
    '/events/export?',
    '/events/search?text=Utrecht&',
    '/deliveries?',
    '/dead-letters?',
  ]) {
    expect.soft((await key.get(`${path}webhookId=${it.view.webhookId}`)).data, `GET ${path}`).toHaveLength(listed);
  }
  for (const action of ['replay', 'redeliver']) {
    const request = { action, filter: { webhookId: it.view.webhookId }, include: ['row_sends'] };
    expect.soft((await key.post('/bulk-jobs/count', request)).count, action).toBe(listed);
  }
  expect((await key.get('/events/search?text=Utrecht')).data.length > 0).toBe(listed > 0);
  expect(await key.status('POST', `/webhooks/${it.view.webhookId}/listen`, {})).toBe(409);
});
