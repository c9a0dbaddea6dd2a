import { expect, test } from 'vitest';
import { storageLimits } from '../../core/limits.ts';
import { type Postern, startPostern } from '../support/index.ts';
import { HOUR, NO_OUTAGE_HANDLING, pass, relay, SECOND, times } from '../support/scenario.ts';

async function tickWithExcess(postern: Postern, bytes: number) {
  await postern.padLog(0);
  const { sizeBytes } = await postern.get('/installation/log');
  await postern.padLog(storageLimits.logFullBytes - sizeBytes + bytes);
  await postern.cron();
  await postern.padLog(0);
}

test("a full log drops the heaviest workspace's finished events, says so, and counts none twice", async () => {
  const postern = await startPostern({ startAt: Date.UTC(2030, 0, 1, 0, 10) });
  await postern.cron();
  // The lighter workspace comes first by id, and has the oldest event.
  const workspaces = [await postern.post('/workspaces', { name: 'Light' })];
  workspaces.push(await postern.post('/workspaces', { name: 'Heavy' }));
  const [light, heavy] = await times(2, (index) =>
    relay(postern, {
      answer: ({ text }) => (text.includes('bad') ? 500 : 200),
      webhook: { workspaceId: workspaces[index].id },
      destination: { retry: { maxRetries: 0 }, ...NO_OUTAGE_HANDLING },
    }),
  );
  const workspaceId = workspaces[1].id;
  const read = (path: string, query = '') => postern.get(`${path}?workspaceId=${workspaceId}&${query}`);
  await light.deliver();
  const failed = await heavy.deliver({ kind: 'bad' });
  const sent = await times(80, (n) => heavy.send({ n }));
  await pass(postern, HOUR);
  await heavy.deliver();
  await pass(postern, SECOND);
  const { total } = await read('/stats');
  expect(total.accepted).toBe(82);
  expect(await postern.d1('LOG', 'SELECT 1 FROM count_rollups')).not.toEqual([]);

  await tickWithExcess(postern, 0);
  expect((await read('/events', 'limit=200')).data).toHaveLength(82);

  await postern.fault('QUEUE', 'hold', { method: 'BULK_QUEUE' });
  const replay = { action: 'replay', filter: { workspaceId } };
  const job = await postern.post('/bulk-jobs', replay);
  await tickWithExcess(postern, 1);
  const untouched = await postern.get(`/events?workspaceId=${workspaces[0].id}`);
  expect([untouched.data.length, untouched.incomplete]).toEqual([1, undefined]);
  const { data, incomplete } = await read('/events');
  expect(data.map(({ id }) => id)).toEqual([failed.id]);
  expect(incomplete).toMatchObject([{ reason: 'log_full' }]);
  expect(await read('/events/search', 'text=n')).toMatchObject({ incomplete });
  for (const path of ['/deliveries', '/runs', '/stats']) expect(await read(path)).toMatchObject({ incomplete });
  expect(await postern.post('/bulk-jobs/count', replay)).toMatchObject({ count: 1, incomplete });
  const covered = [
    await read('/events', `from=${incomplete[0].before}`),
    await read('/events', 'status=failed'),
    await read('/dead-letters'),
    await postern.post('/bulk-jobs/count', { action: 'redeliver', filter: { workspaceId } }),
  ];
  for (const reply of covered) expect(reply).not.toHaveProperty('incomplete');
  expect((await heavy.event(sent[0].eventId)).status).toBe('delivered');

  await postern.heal();
  await postern.idle();
  expect(await postern.get(`/bulk-jobs/${job.id}`)).toMatchObject({ status: 'done', applied: 1, incomplete });

  await postern.post('/installation/rebuild-log');
  await pass(postern, SECOND);
  const rebuilt = await read('/stats');
  expect(rebuilt).not.toHaveProperty('incomplete');
  expect(rebuilt.total).toMatchObject({ accepted: 82, delivered: total.delivered, attempts: total.attempts + 1 });
});
