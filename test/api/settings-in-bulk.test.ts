// What lets `export` and `apply` handle a large workspace in a few requests.
import { expect, test } from 'vitest';
import { settingsLimits } from '../../core/limits.ts';
import { newKey, newOrganization } from '../accounts/people.ts';
import { inLine, node } from '../flows/build.ts';
import { usePostern } from '../support/index.ts';
import { times } from '../support/scenario.ts';

const postern = usePostern();
const url = 'https://example.com/hooks';
const newWorkspace = async () => (await postern.post('/workspaces', { name: crypto.randomUUID() })).id;

test('settings are listed with flows and links, with secrets masked, and without asking a ledger', async () => {
  const workspaceId = await newWorkspace();
  const verification = { provider: 'github', secret: 'made-up-secret' };
  const destinations = [{ url, paused: true, headers: { 'X-Api-Key': 'made-up-secret' } }];
  const source = await postern.post('/webhooks', { name: 'source', workspaceId, verification, destinations });
  const target = await postern.post('/webhooks', { name: 'target', workspaceId });
  const flow = await postern.post(`/webhooks/${source.id}/flow`, inLine(node('Pass', 'filter')));
  const link = await postern.post('/links', { sourceId: source.id, targetId: target.id });
  await postern.idle();

  const before = await postern.calls('LEDGER');
  const page = await postern.get(`/webhook-settings?workspaceId=${workspaceId}`);
  expect(await postern.calls('LEDGER')).toBe(before);
  expect(page.data).toMatchObject([
    { id: target.id, flow: null, links: [], destinations: [] },
    { flow, links: [{ id: link.id, targetId: target.id, sourceNodeId: null }], destinations: [{ url, paused: true }] },
  ]);
  expect(JSON.stringify(page)).not.toContain('made-up-secret');
});

test('large flows shorten a page, and none is skipped', async () => {
  const workspaceId = await newWorkspace();
  const template = JSON.stringify({ text: 'x'.repeat(10_000) });
  const flow = inLine(...Array.from({ length: 20 }, (_, index) => node(`N${index}`, 'transform', { template })));
  const count = Math.ceil(settingsLimits.pageBytes / 200_000) + 1;
  await times(count, async () => {
    const { id } = await postern.post('/webhooks', { name: 'large', workspaceId });
    await postern.post(`/webhooks/${id}/flow`, flow);
  });
  const first = await postern.get(`/webhook-settings?workspaceId=${workspaceId}`);
  const second = await postern.get(`/webhook-settings?workspaceId=${workspaceId}&cursor=${first.nextCursor}`);
  expect(first.data.length).toBeLessThan(count);
  expect([new Set([...first.data, ...second.data].map(({ id }) => id)).size, second.nextCursor]).toEqual([count, null]);
});

test('a batch answers each plan as it would be answered alone', async () => {
  const workspaceId = await newWorkspace();
  const { id, destinations } = await postern.post('/webhooks', { name: 'a', workspaceId, destinations: [{ url }] });
  const elsewhere = await postern.post('/webhooks', { name: 'b' });
  const link = await postern.post('/links', { sourceId: id, targetId: elsewhere.id });
  const plans = [
    { kind: 'webhook', id, settings: { name: 'a' } },
    { kind: 'webhook', id, settings: { name: 'a', responseMode: 'sync' } },
    { kind: 'webhook', id: elsewhere.id, settings: { name: 'c' } },
    { kind: 'webhook', settings: { name: '' } },
    { kind: 'destination', id: destinations[0].id, settings: { url, maxConcurrency: 3 } },
    { kind: 'flow', id, settings: inLine(node('Pass', 'filter')) },
    { kind: 'link', id: link.id, settings: { targetId: elsewhere.id, mode: 'async' } },
  ];
  const alone = await times(plans.length, async (index) => {
    const { body } = await postern.api('POST', '/plans', { ...plans[index], workspaceId });
    return body.error ? { problems: body.error.fields } : body;
  });
  expect(alone.map(({ changes }) => changes && changes.length > 0)).toEqual([
    false,
    undefined,
    true,
    undefined,
    true,
    true,
    true,
  ]);
  expect((await postern.post('/plans/batch', { workspaceId, plans })).data).toEqual(alone);

  const other = await newOrganization(postern);
  const stranger = await newKey(postern, other.adminKey, ['webhooks:write']);
  for (const plan of plans.filter((each) => each.id))
    expect((await stranger.call('POST', '/plans/batch', { plans: [plan] })).status).toBe(404);
});

test('a full batch of unchanged settings costs as few queries as one', async () => {
  const { id } = await postern.post('/webhooks', { name: 'same' });
  async function send(count: number) {
    const before = await postern.calls('DB');
    const plans = Array(count).fill({ kind: 'webhook', id, settings: { name: 'same' } });
    const { status } = await postern.api('POST', '/plans/batch', { plans });
    return { status, queries: (await postern.calls('DB')) - before };
  }
  await postern.idle();
  expect(await send(settingsLimits.plansPerBatch)).toEqual({ ...(await send(1)), status: 200 });
  expect((await send(settingsLimits.plansPerBatch + 1)).status).toBe(422);
});
