// Work that would pass Cloudflare's limits if nothing held it back. The harness fails a test that does.
import { afterEach, beforeAll, expect, test } from 'vitest';
import { inLine, node, withFlow } from '../flows/build.ts';
import { startReceiver, until, usePostern } from '../support/index.ts';
import { DAY, pass, relay, send, times } from '../support/scenario.ts';

const postern = usePostern();
beforeAll(() => postern.freezeClock());
afterEach(() => postern.heal());

test('an event for 25 destinations reaches them all, six at a time', async () => {
  const receiver = await startReceiver();
  const destinations = Array.from({ length: 25 }, (_, index) => ({ url: `${receiver.url}/${index}` }));
  await send((await postern.post('/webhooks', { name: 'wide', destinations })).url);
  await postern.idle();
  expect(new Set(receiver.requests.map(({ url }) => url)).size).toBe(25);
});

test('readers of a slow log leave the ledger its connections', async () => {
  const { send: post, events } = await relay(postern);
  await postern.fault('LOG', 'hang');
  await post();
  const before = await postern.calls('LEDGER');
  const lists = times(10, () => events());
  await until(async () => (await postern.calls('LEDGER')) >= before + 10);
  await postern.heal();
  expect((await lists).map(({ length }) => length)).toEqual(Array(10).fill(1));
});

test('a page of signing secrets is read six at a time', async () => {
  await times(8, (index) => postern.post('/signing-secrets', { name: `secret ${index}`, secret: 'a long secret' }));
  expect((await postern.get('/signing-secrets')).data).toHaveLength(8);
});

test("an event whose runs logged more than D1's row holds is still listed, with its newest lines", async () => {
  const webhook = await withFlow(postern, inLine(node('Wait', 'delay', { seconds: 1 })));
  const { eventId } = await webhook.send();
  const replay = () => postern.post(`/events/${eventId}/replay`, { runFlow: true });
  await times(19, replay);
  await pass(postern, 2000);
  const line = {
    at: new Date().toISOString(),
    level: 'warning',
    nodeId: null,
    message: '\u0001'.repeat(250) + '語'.repeat(250),
  };
  const lines = `(SELECT json_group_array(json('${JSON.stringify(line)}')) FROM json_each('${JSON.stringify(Array(50).fill(0))}'))`;
  await postern.ledgerSql(`UPDATE runs SET state = json_set(state, '$.logs', json(${lines}))`);
  await replay();
  expect(await webhook.events()).toMatchObject([{ id: eventId, status: 'pending' }]);
  expect((await postern.get(`/logs?webhookId=${webhook.id}`)).data[0].message).toBe(line.message);
});

test("a page of one webhook's deliveries, runs or log lines comes from an index", async () => {
  const { webhook, deliver } = await relay(postern);
  await deliver();
  expect((await postern.get(`/deliveries?webhookId=${webhook.id}`)).data).toHaveLength(1);
  for (const list of ['runs', 'logs']) expect((await postern.get(`/${list}?webhookId=${webhook.id}`)).data).toEqual([]);
});

test('a bulk replay takes fewer events at a time when their bodies are large', async () => {
  const { webhook, deliver, receiver } = await relay(postern);
  for (let made = 0; made < 3; made++) await deliver();
  await pass(postern, 2000);
  await postern.d1('LOG', `UPDATE event_index SET size_bytes = 25 * 1024 * 1024 WHERE webhook_id = '${webhook.id}'`);
  await postern.fault('QUEUE', 'lose', { method: 'BULK_QUEUE', times: 2 });
  const { id } = await postern.post('/bulk-jobs', { action: 'replay', filter: { webhookId: webhook.id } });
  const afterPage = async () => {
    await postern.enqueue('BULK_QUEUE', { bulkJobId: id });
    await postern.idle();
    return postern.get(`/bulk-jobs/${id}`);
  };
  expect(await afterPage()).toMatchObject({ status: 'running', applied: 2 });
  expect(await afterPage()).toMatchObject({ status: 'done', applied: 3 });
  expect(receiver.requests).toHaveLength(6);
});

test('upkeep that takes many alarms goes on while the clock stands still', async () => {
  const { send: post, deliver } = await relay(postern);
  await deliver();
  await post();
  await postern.ledgerSql(
    `WITH RECURSIVE keys (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM keys WHERE n < 5000)
     INSERT INTO dedup SELECT 'key' || n, NULL, n, 0, 1 FROM keys`,
  );
  await pass(postern, 2 * DAY);
  expect(await postern.ledgerSql('SELECT key FROM dedup LIMIT 1')).toEqual([]);
});
