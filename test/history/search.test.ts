import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { startPostern, usePostern } from '../support/index.ts';
import { HOUR, MINUTE, NO_OUTAGE_HANDLING, pass, relay, SECOND, send, times } from '../support/scenario.ts';

const postern = usePostern();

const idsOf = ({ data }) => data.map(({ id }) => id);

test('events are found by webhook, status, type, time and id, in pages', async () => {
  const server = await startPostern();
  const [a, b] = [await relay(server), await relay(server, { answer: 500, destination: { retry: { maxRetries: 0 } } })];
  const first = await a.deliver({ id: 'o-1', type: 'order.paid' });
  await pass(server, HOUR);
  const between = new Date(server.now()).toISOString();
  const second = await b.deliver({ type: 'order.[new]' });
  const third = await a.deliver({ type: 'refund' });
  await pass(server, SECOND);
  const found = async (query) => idsOf(await server.get(`/events?${query}`));
  expect(await found('status=&webhookId=')).toEqual([third.id, second.id, first.id]);
  expect(await found(`webhookId=${a.webhook.id}`)).toEqual([third.id, first.id]);
  expect(await found('status=failed')).toEqual([second.id]);
  expect([await found('type=order.*'), await found('type=*[new]')]).toEqual([[second.id, first.id], [second.id]]);
  expect([await found(`to=${between}`), await found(`from=${between}&limit=1`)]).toEqual([[first.id], [third.id]]);
  expect([await found('id=o-1'), await found(`id=${second.id}`)]).toEqual([[first.id], [second.id]]);
  expect(await found(`cursor=${(await server.get('/events?limit=2')).nextCursor}`)).toEqual([first.id]);
  const { nextCursor } = await server.get('/deliveries?limit=2');
  expect(idsOf(await server.get(`/deliveries?cursor=${nextCursor}`))).toEqual([first.deliveries[0].id]);
  expect(idsOf(await server.get('/webhooks?troubled=true'))).toEqual([b.webhook.id]);
});

test('text is found however the body spells or packs it, and the search says what it has not covered', async () => {
  const webhook = await postern.post('/webhooks', { name: 'search' });
  const json = { 'content-type': 'application/json' };
  const bodies = [
    ['{"name":"M\\u00fcller & Co"}', json],
    ['name=M%C3%BCller+%26+Co', { 'content-type': 'application/x-www-form-urlencoded' }],
    [gzipSync('{"name":"MÜLLER & CO"}'), { ...json, 'content-encoding': 'gzip' }],
    [JSON.stringify({ pad: 'x'.repeat(300_000), name: 'Müller & Co' }), json],
  ];
  const wanted = [];
  for (const body of bodies) wanted.unshift((await send(webhook.url, ...body)).eventId);
  const { eventId: unreadable } = await send(webhook.url, 'not packed', { 'content-encoding': 'br' });
  await times(10, () => send(webhook.url, { name: 'Miller' }));

  const search = (more) =>
    postern.get(`/events/search?webhookId=${webhook.id}&text=${encodeURIComponent('müller & co')}&${more}`);
  const first = await search('limit=3');
  expect(first).toMatchObject({
    searchedEvents: 14,
    notSearchedBefore: first.data[2].receivedAt,
    unreadableEventIds: [unreadable],
  });
  const rest = await search(`cursor=${first.nextCursor}`);
  expect([[...idsOf(first), ...idsOf(rest)], rest.nextCursor, rest.notSearchedBefore]).toEqual([wanted, null, null]);
});

test('counts and latency come by the minute, per webhook and destination', async () => {
  const retry = { maxRetries: 0 };
  const { deliver, webhook, destination, receiver } = await relay(postern, {
    destination: { retry, ...NO_OUTAGE_HANDLING },
  });
  const other = await postern.post(`/webhooks/${webhook.id}/destinations`, {
    url: receiver.url,
    filter: { eventTypes: ['a'] },
    retry,
  });
  const from = new Date(postern.now()).toISOString();
  await deliver({ id: 1, type: 'a' });
  await deliver({ id: 1, type: 'a' });
  await pass(postern, 10 * MINUTE);
  receiver.answer(500);
  await deliver();

  const stats = await postern.get(`/stats?webhookId=${webhook.id}&from=${from}`);
  expect(stats).toMatchObject({
    intervalSeconds: 60,
    total: { accepted: 2, deduplicated: 1, attempts: 3, delivered: 2, deadLettered: 1 },
  });
  expect(stats.points.filter(({ accepted }) => accepted)).toHaveLength(2);
  expect(stats.total.latencyMs.p99).toBeGreaterThanOrEqual(stats.total.latencyMs.p50);
  const attemptsOf = async ({ id }) => (await postern.get(`/stats?destinationId=${id}`)).total.attempts;
  expect([await attemptsOf(destination), await attemptsOf(other)]).toEqual([2, 1]);
});

test('metrics give backlog, age, dead letters and log lag, with names kept as text', async () => {
  const server = await startPostern();
  const { deliver, change, webhook, destination } = await relay(server, {
    answer: 500,
    webhook: { name: 'a "b" \\' },
    destination: { retry: { maxRetries: 0 } },
  });
  await deliver();
  await change({ paused: true });
  await times(2, () => deliver());
  await pass(server, HOUR);
  const { body, headers } = await server.api('GET', '/metrics');
  const labels = `webhook_id="${webhook.id}",webhook="a \\"b\\" \\\\"`;
  expect(headers.get('content-type')).toContain('version=0.0.4');
  expect(body).toContain(`postern_backlog{${labels},destination_id="${destination.id}"} 2\n`);
  expect(body).toContain(`postern_dead_letters{${labels},destination_id="${destination.id}"} 1\n`);
  expect(body).toMatch(/postern_oldest_pending_age_seconds\{.*\} 36\d\d/);
  expect(body).toContain(`postern_log_lag_seconds{${labels}} 0`);
});

test("a workspace's counts are the sum of its webhooks', also when a write is repeated or a webhook is deleted", async () => {
  const own = await startPostern();
  const [kept, deleted] = [await relay(own), await relay(own)];
  await own.fault('LOG', 'fail-after-commit', { times: 2 });
  for (const { deliver } of [kept, kept, deleted]) {
    await deliver();
    await pass(own, 6 * SECOND, 3 * SECOND);
  }
  const totals = async () => (await own.get('/stats')).total;
  expect(await totals()).toMatchObject({ accepted: 3, delivered: 3 });
  await own.delete(`/webhooks/${deleted.webhook.id}`);
  await pass(own, SECOND);
  expect(await totals()).toMatchObject({ accepted: 2, delivered: 2 });
});

test('webhooks are listed by name alone, or only if they need attention', async () => {
  const own = await startPostern();
  const made = [
    await relay(own, { answer: 500 }),
    await relay(own, { destination: { paused: true } }),
    await relay(own, { webhook: { verification: { provider: 'stripe' } } }),
    await relay(own),
  ];
  await made[0].deliver();
  await made[3].deliver();
  await pass(own, SECOND);
  const newestFirst = made.toReversed();
  expect((await own.get('/webhooks?troubled=true')).data.map(({ id }) => id)).toEqual(
    newestFirst.slice(1).map(({ webhook }) => webhook.id),
  );
  expect((await own.get('/webhook-names')).data).toMatchObject(
    newestFirst.map(({ webhook, destination }) => ({
      id: webhook.id,
      name: 'orders',
      destinations: [{ id: destination.id, name: '127.0.0.1' }],
    })),
  );
});
