import { expect, test } from 'vitest';
import { MASK } from '../../core/secrets/mask.ts';
import { startReceiver, usePostern } from '../support/index.ts';
import { MINUTE, pass } from '../support/scenario.ts';
import { flowOf, inLine, node } from './build.ts';
import { startMailServer } from './nodes-support.ts';

const postern = usePostern();
const create = (settings) => postern.post('/credentials', { name: crypto.randomUUID(), settings });
const change = ({ id }, settings) => postern.api('PATCH', `/credentials/${id}`, { settings });

test('secrets go in and do not come out', async () => {
  const { url } = await startReceiver();
  const auth = { type: 'basic', username: 'made-up-name', password: 'made-up-word' };
  const made = await Promise.all(
    [
      { type: 'http', origin: `${url}/path`, auth, headers: { 'x-key': 'made-up-key' }, secretUrl: `${url}/made-up` },
      { type: 'chat', url: `${url}/made-up` },
      (await startMailServer()).settings,
      { type: 'anthropic', baseUrl: url, apiKey: ' made-up-key\n' },
    ].map(create),
  );
  expect(made[0].settings).toMatchObject({ origin: url, headers: { 'x-key': MASK } });
  const seen = [made, await postern.get('/credentials'), await postern.d1('DB', 'SELECT * FROM credentials')];
  expect(JSON.stringify([...seen, await postern.get('/audit-log')])).not.toContain('made-up');
  for (const one of made) expect((await change(one, one.settings)).body.settings).toEqual(one.settings);
});

test('a new address needs the secrets again', async () => {
  const [{ url }, other] = [await startReceiver(), await startReceiver()];
  const auth = { type: 'oauth2', tokenUrl: url, clientId: 'a', clientSecret: 'made-up' };
  const http = await create({ type: 'http', origin: url, auth });
  const smtp = await create((await startMailServer()).settings);
  const model = await create({ type: 'openai', baseUrl: url, apiKey: 'made-up' });
  for (const [credential, settings, path] of [
    [http, { origin: other.url }, 'auth.clientSecret'],
    [http, { auth: { tokenUrl: other.url } }, 'auth.clientSecret'],
    [smtp, { host: 'localhost' }, 'password'],
    [model, { baseUrl: other.url, apiKey: MASK }, 'apiKey'],
  ]) {
    expect((await change(credential, settings)).body.error.message).toContain(
      `settings.${path}: must be entered again`,
    );
  }
  expect((await change(model, { baseUrl: other.url, apiKey: 'another' })).status).toBe(200);
});

test('a secretUrl stays at its origin, and can be removed', async () => {
  const [{ url }, other] = [await startReceiver(), await startReceiver()];
  const made = await create({ type: 'http', origin: url, secretUrl: `${url}?key=made-up` });
  expect((await change(made, { origin: other.url })).body.error.message).toContain(
    `settings.secretUrl: must start with the origin, ${other.url}`,
  );
  expect((await change(made, { secretUrl: null })).status).toBe(422);
  expect((await change(made, { secretUrl: null, headers: { a: 'b' } })).body.settings.secretUrl).toBeNull();
});

test('a change holds at once, and one that a flow uses stays', async () => {
  const receiver = await startReceiver();
  const made = await create({ type: 'http', origin: receiver.url, headers: { 'x-key': 'first', 'x-old': 'old' } });
  const flow = await flowOf(postern, node('Call', 'http', { url: receiver.url, credential: made.name }));
  await flow.run({ n: 1 });
  const { body } = await change(made, { headers: { 'x-key': 'second', 'x-old': null } });
  await flow.run({ n: 2 });
  expect(receiver.requests.map(({ headers }) => [headers['x-key'], headers['x-old']])).toEqual([
    ['first', 'old'],
    ['second', undefined],
  ]);
  expect(body.usedBy).toEqual([{ webhookId: flow.id, webhookName: 'orders' }]);

  const path = `/credentials/${made.id}`;
  expect((await postern.api('PATCH', path, { name: 'other' })).status).toBe(409);
  expect((await change(made, { type: 'chat', url: receiver.url })).status).toBe(409);
  expect((await postern.api('DELETE', path)).status).toBe(409);
  await postern.post(`/webhooks/${flow.id}/flow`, { nodes: [], edges: [] });
  expect((await postern.api('DELETE', path)).status).toBe(204);
});

test('one that a waiting run needs stays after the flow has dropped it, unless deleting is forced', async () => {
  const receiver = await startReceiver();
  const settings = { type: 'http', origin: receiver.url, headers: { 'x-key': 'key' } };
  const [kept, forced] = [await create(settings), await create(settings)];
  const call = (name, credential) => node(name, 'http', { url: receiver.url, credential: credential.name });
  const flow = await flowOf(postern, node('Wait', 'delay', { seconds: 600 }), call('A', kept), call('B', forced));
  const run = await flow.run();
  await flow.save(inLine());

  const path = `/credentials/${kept.id}`;
  const usedBy = [{ webhookId: flow.id, webhookName: 'orders', onlyUnfinishedRuns: true }];
  expect((await postern.get(path)).usedBy).toEqual(usedBy);
  await pass(postern, 5 * MINUTE);
  expect((await postern.api('DELETE', path)).body.error.code).toBe('in_use');
  expect((await postern.api('PATCH', path, { name: 'other' })).body.error.code).toBe('in_use');

  await postern.fault('LOG', 'fail');
  const whileLogIsDown = [await change(kept, { headers: { 'x-key': 'new' } }), await postern.api('DELETE', path)];
  await postern.heal();
  expect(whileLogIsDown.map(({ status }) => status)).toEqual([200, 503]);

  await postern.delete(`/credentials/${forced.id}?force=true`);
  await pass(postern, 5 * MINUTE);
  expect(receiver.requests.map(({ headers }) => headers['x-key'])).toEqual(['new']);
  // The run has failed at B, and can still be resumed.
  expect((await postern.get(path)).usedBy).toEqual(usedBy);
  await postern.post(`/runs/${run.id}/cancel`);
  expect((await postern.api('DELETE', path)).status).toBe(204);
});

test('names are unique, and size and number are limited', async () => {
  const { url } = await startReceiver();
  const { id: workspaceId } = await postern.post('/workspaces', { name: 'Full' });
  const add = (name, size = 1) => {
    const headers = { a: 'a'.repeat(size), b: 'b'.repeat(size) };
    return postern.api('POST', '/credentials', {
      workspaceId,
      name,
      settings: { type: 'http', origin: url, headers },
    });
  };
  expect((await add('large', 4096)).body.error.message).toContain('at most 8 KiB');
  expect((await add('0', 4000)).status).toBe(201);
  expect((await add(' 0 ')).body.error.message).toContain('is taken');
  await postern.d1(
    'DB',
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 98)
       INSERT INTO credentials SELECT id || i, workspace_id, i, settings, sealed, created_at, updated_at
       FROM credentials, n WHERE workspace_id = '${workspaceId}'`,
  );
  expect([(await add('last')).status, (await add('over')).status]).toEqual([201, 409]);
});
