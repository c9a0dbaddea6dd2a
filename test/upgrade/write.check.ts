// Writes this version's fixture with the built server. Run it once for each release that changes what is stored.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { asAdmin, runCommand } from '../cli/command.ts';
import { inLine, node, post } from '../flows/build.ts';
import { startReceiver, startServe, until } from '../support/index.ts';
import { githubHeaders, NO_OUTAGE_HANDLING, send } from '../support/scenario.ts';
import { bodyHash, FIXTURES, OWNER, PROVIDER_SECRET } from './fixture.ts';

const DAY_SECONDS = 86_400;

async function setUp(serve, url: string) {
  const token = new URL((await serve.post('/owner-links')).url).hash.slice(1);
  await serve.api('POST', '/setup', { token, name: 'Owner', ...OWNER }, { key: null });
  const { key } = await serve.post('/api-keys', { name: 'reader', scopes: ['events:read'] });
  const secret = await serve.post('/signing-secrets', { name: 'github', secret: PROVIDER_SECRET });
  await serve.post('/credentials', { name: 'chat', settings: { type: 'chat', url: `${url}/chat` } });

  const flowing = await serve.post('/webhooks', {
    name: 'flowing',
    internalCalls: true,
    params: { order: '{{payload.order}}' },
    schedules: [{ name: 'leap day', cron: '0 0 29 2 *' }],
  });
  const shape = node('Shape', 'transform', { template: '{"order":{{params.order}}}' });
  await serve.post(
    `/webhooks/${flowing.id}/flow`,
    inLine(
      shape,
      post('Tell', url),
      node('Wait', 'delay', { seconds: DAY_SECONDS }),
      node('Last', 'transform', { template: '[{{$("Shape").order}}]' }),
    ),
  );

  const orders = await serve.post('/webhooks', {
    name: 'orders',
    internalCalls: true,
    verification: { provider: 'github', secretId: secret.id },
    dedup: { windowSeconds: 7 * DAY_SECONDS },
    destinations: [
      { name: 'shaped', url, transform: '{"n":{{payload.order}}}', auth: { type: 'bearer', token: 'a made-up token' } },
      { name: 'dead', url: `${url}/broken`, retry: { maxRetries: 0 }, ...NO_OUTAGE_HANDLING },
      { name: 'paused', url, paused: true, orderingKey: 'all' },
      { name: 'choosy', url, filter: { eventTypes: ['never'] } },
    ],
  });
  await serve.post('/links', { sourceId: orders.id, targetId: flowing.id, mode: 'async' });
  return { key, orders, flowing };
}

test(`writes the fixture of ${version}`, async () => {
  const receiver = await startReceiver(({ url }) => (url === '/broken' ? { status: 500, body: 'out of order' } : 200));
  const serve = await startServe();
  const { key, orders, flowing } = await setUp(serve, receiver.url);

  const bodies = ['{"order":7615917337495251231}', JSON.stringify({ order: 2, text: 'x'.repeat(300_000) })];
  for (const [index, body] of [...bodies, bodies[0]].entries()) {
    await send(orders.url, body, await githubHeaders(PROVIDER_SECRET, body, `delivery-${index % 2}`));
  }
  await send(orders.url, '{"order":3}', await githubHeaders('a later secret', '{"order":3}'));
  await receiver.waitFor(6);
  await until(
    async () =>
      (await serve.get(`/runs?webhookId=${flowing.id}`)).data.filter(({ stepCount }) => stepCount === 3).length === 2,
  );
  await until(async () => (await serve.get(`/stats?webhookId=${orders.id}`)).total.attempts === 4);

  const [events, runs] = [(await serve.get('/events')).data, (await serve.get('/runs')).data];
  const paths = [
    '/webhooks',
    '/events',
    '/deliveries',
    '/dead-letters',
    '/runs',
    '/members',
    '/api-keys',
    '/signing-secrets',
    '/credentials',
    '/audit-log',
    `/webhooks/${orders.id}/calls`,
    `/webhooks/${orders.id}/links`,
    `/webhooks/${flowing.id}/flow`,
    ...events.map(({ id }) => `/events/${id}`),
    ...runs.map(({ id }) => `/runs/${id}`),
  ];
  const read = (wanted: string[], answer) =>
    Promise.all(wanted.map(async (path) => [path, await answer(path)])).then(Object.fromEntries);
  const exported = await runCommand(['export'], { env: asAdmin(serve) });
  expect([events.length, runs.length, exported.code]).toEqual([5, 4, 0]);
  const fixture = {
    key,
    orders,
    bodies,
    origin: serve.url,
    settingsFile: exported.out,
    replies: await read(paths, serve.get),
    hashes: await read(
      events.map(({ id }) => `/events/${id}/body`),
      (path) => bodyHash(serve, path),
    ),
    total: (await serve.get('/stats')).total,
    writtenAt: Date.now(),
  };
  await serve.stop();

  const names = readdirSync(serve.dataDir, { recursive: true, encoding: 'utf8' }).filter(
    (name) => statSync(join(serve.dataDir, name)).isFile() && !name.endsWith('-shm'),
  );
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(serve.dataDir, name))]));
  mkdirSync(FIXTURES, { recursive: true });
  writeFileSync(
    new URL(`${version}.zip`, FIXTURES),
    zipSync({ ...files, 'fixture.json': Buffer.from(JSON.stringify(fixture)) }, { level: 9 }),
  );
});
