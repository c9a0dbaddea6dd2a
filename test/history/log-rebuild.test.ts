import { expect, test } from 'vitest';
import { asAdmin, runCommand } from '../cli/command.ts';
import { flowOf, inLine, node } from '../flows/build.ts';
import { type Postern, startPostern } from '../support/index.ts';
import { DAY, HOUR, MINUTE, NO_OUTAGE_HANDLING, pass, relay, SECOND, times } from '../support/scenario.ts';

const TABLES = ['event_index', 'minute_counts', 'count_rollups', 'log_mark'];
const LISTS = ['/events', '/events/search?text=a', '/deliveries', '/dead-letters', '/runs', '/logs', '/stats'];

async function tick(postern: Postern) {
  await pass(postern, MINUTE + SECOND);
  await postern.cron();
  await postern.idle();
}

async function emptyLog(postern: Postern) {
  for (const table of TABLES) await postern.d1('LOG', `DELETE FROM ${table}`);
}

/** Gives the function that restores it. */
async function backUpLog(postern: Postern) {
  for (const table of TABLES) await postern.d1('LOG', `CREATE TABLE copy_of_${table} AS SELECT * FROM ${table}`);
  return async () => {
    await emptyLog(postern);
    for (const table of TABLES) await postern.d1('LOG', `INSERT INTO ${table} SELECT * FROM copy_of_${table}`);
  };
}

const lists = (postern: Postern) =>
  Promise.all(
    ['/events?limit=200', '/deliveries?limit=200', '/dead-letters', '/stats'].map(async (path) => {
      const { data, total, incomplete } = await postern.get(path);
      return { data, total, incomplete };
    }),
  );

const reasons = (postern: Postern) =>
  Promise.all(
    [...LISTS, '/webhooks?troubled=true'].map(async (path) => (await postern.get(path)).incomplete?.[0].reason),
  );

const picky = (postern: Postern) =>
  relay(postern, {
    answer: ({ text }) => (text.includes('bad') ? 500 : 200),
    destination: { retry: { maxRetries: 0 }, ...NO_OUTAGE_HANDLING },
  });

test('a restored log says that it is incomplete, and cron brings it back to what it was', async () => {
  const postern = await startPostern({ startAt: Date.UTC(2030, 0, 1, 0, 10) });
  const [orders, deleted] = [await picky(postern), await relay(postern)];
  expect(new Set(await reasons(postern))).toEqual(new Set([undefined]));
  await deleted.deliver();
  const failed = await orders.deliver({ kind: 'bad' });
  const sent = await times(60, (n) => orders.send({ n }));
  await pass(postern, HOUR);
  const newest = await orders.deliver();
  await tick(postern);
  expect(await postern.d1('LOG', 'SELECT 1 FROM count_rollups')).not.toEqual([]);
  const restore = await backUpLog(postern);

  for (const id of [sent[7].eventId, newest.id]) await postern.delete(`/events/${id}`);
  await postern.delete(`/webhooks/${deleted.webhook.id}`);
  await postern.post(`/deliveries/${failed.deliveries[0].id}/cancel`);
  await tick(postern);
  await orders.deliver({ kind: 'bad again' });
  await tick(postern);
  const before = await lists(postern);
  expect(before[0].data).toHaveLength(61);

  await restore();
  await postern.restart();
  expect(new Set(await reasons(postern))).toEqual(new Set(['rebuilding']));
  expect((await postern.get('/installation/log')).webhooksToRebuild).toBe(1);
  await tick(postern);
  expect(await lists(postern)).toEqual(before);
  expect(new Set(await reasons(postern))).toEqual(new Set([undefined]));
});

test('a rebuild removes erased events, also more than one batch may delete', async () => {
  const postern = await startPostern();
  const { deliver, webhook } = await relay(postern);
  const { id } = await deliver();
  await postern.d1(
    'LOG',
    `WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 2500)
     INSERT INTO event_index (workspace_id, id, webhook_id, received_at, stamp, status, source, test, severity, size_bytes, expired, troubled, deliveries)
     SELECT workspace_id, id || n, webhook_id, received_at, stamp, status, source, test, severity, 0, 0, 0, deliveries FROM event_index, copies`,
  );
  await pass(postern, SECOND);
  await postern.post('/installation/rebuild-log');
  await postern.idle();
  expect(await postern.d1('LOG', 'SELECT id, webhook_id FROM event_index')).toEqual([{ id, webhook_id: webhook.id }]);
});

test('a rebuild keeps the counts of expired events that had no deliveries', async () => {
  const postern = await startPostern();
  const from = new Date(postern.now() - HOUR).toISOString();
  const { url } = await postern.post('/webhooks', { name: 'sink' });
  await fetch(url, { method: 'POST', body: '{}' });
  await pass(postern, 31 * DAY);
  expect(await postern.ledgerSql('SELECT seq FROM arrivals')).toEqual([]);
  await postern.post('/installation/rebuild-log');
  await postern.idle();
  expect((await postern.get(`/stats?from=${from}`)).total.accepted).toBe(1);
});

test('during a rebuild a running bulk job waits, and a new one is refused', async () => {
  const postern = await startPostern();
  const { send, receiver } = await relay(postern);
  await times(3, (n) => send({ n }));
  await tick(postern);
  const request = { action: 'replay', filter: {} };
  await postern.fault('QUEUE', 'hold', { method: 'BULK_QUEUE' });
  const { id } = await postern.post('/bulk-jobs', request);
  await emptyLog(postern);
  await postern.heal();
  await postern.idle();
  expect(await postern.get(`/bulk-jobs/${id}`)).toMatchObject({
    status: 'running',
    incomplete: [{ reason: 'rebuilding' }],
  });

  await postern.fault('LEDGER', 'fail', { method: 'rebuildLog' });
  await tick(postern);
  expect((await postern.get(`/bulk-jobs/${id}`)).status).toBe('running');
  for (const path of ['/bulk-jobs', '/bulk-jobs/count']) {
    const { status, body } = await postern.api('POST', path, request);
    expect([status, body.error.code]).toEqual([409, 'log_rebuilding']);
  }

  await postern.heal();
  await tick(postern);
  const job = await postern.get(`/bulk-jobs/${id}`);
  expect([job.status, job.applied, job.incomplete, receiver.requests.length]).toEqual(['done', 3, undefined, 6]);
});

test('during a rebuild, deleting what an unfinished run may need takes force', async () => {
  const postern = await startPostern();
  const { webhook, receiver } = await relay(postern, { webhook: { name: 'target' } });
  const settings = { type: 'http', origin: receiver.url, headers: { 'x-key': 'a' } };
  const credential = await postern.post('/credentials', { name: 'crm', settings });
  const flow = await flowOf(postern, node('Fire', 'webhook', { webhookId: webhook.id }));
  await flow.save(inLine());
  await tick(postern);
  await emptyLog(postern);
  for (const path of [`/webhooks/${webhook.id}`, `/credentials/${credential.id}`]) {
    expect((await postern.api('DELETE', path)).body.error.message).toContain('The log is being rebuilt');
    await postern.delete(`${path}?force=true`);
  }
});

test('the command rebuilds the log, and lists warn until then', async () => {
  const postern = await startPostern();
  const { id } = await (await relay(postern)).deliver();
  await postern.d1('LOG', 'DELETE FROM event_index');
  const run = (...args: string[]) => runCommand(args, { env: asAdmin(postern) });

  await postern.fault('LEDGER', 'fail', { method: 'rebuildLog' });
  expect((await run('rebuild-log', '--no-wait')).out).toBe('Rebuilding the log of 1 webhook.\n');
  expect((await run('events', 'list')).err).toContain('warning: The log is being rebuilt.');
  await postern.heal();
  expect(await run('rebuild-log')).toMatchObject({ code: 0, out: 'The log is rebuilt.\n' });
  expect(await run('events', 'list')).toMatchObject({ out: expect.stringContaining(id), err: '' });
});
