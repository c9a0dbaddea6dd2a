import { beforeEach, expect, test } from 'vitest';
import { startPostern, startReceiver } from '../support/index.ts';
import { DAY, download, HOUR, MINUTE, pass, relay, SECOND, send } from '../support/scenario.ts';

let postern;
beforeEach(async () => {
  postern = await startPostern();
});

const large = { note: 'MARKER', pad: 'x'.repeat(300_000) };
const status = async (path) => (await postern.api('GET', path)).status;

async function days(count) {
  await pass(postern, count * DAY);
  await pass(postern, 2 * SECOND, SECOND);
  await postern.cron();
}

async function remains() {
  const counts = {
    objects: (await postern.objects()).length,
    log: (await postern.d1('LOG', 'SELECT 1 FROM event_index')).length,
  };
  for (const table of ['arrivals', 'deliveries', 'attempts', 'frozen_bodies', 'jobs', 'objects', 'changed']) {
    counts[table] = (counts[table] ?? 0) + (await postern.ledgerSql(`SELECT 1 FROM ${table}`)).length;
  }
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}

test('an event goes after 30 days, its delivery log and formatted payload after 90, and then every copy is gone', async () => {
  const { deliver, events, destination, receiver } = await relay(postern, {
    destination: { transform: '{"all":{{payload}}}' },
  });
  const { id, deliveries } = await deliver(large, { 'idempotency-key': 'k' });
  await deliver(large, { 'idempotency-key': 'k' });
  const delivery = `/deliveries/${deliveries[0].id}`;
  await days(29);
  expect([await status(`/events/${id}/body`), (await postern.objects()).length]).toEqual([200, 3]);

  await days(2);
  expect([await status(`/events/${id}`), await status(`/events/${id}/body`), await events()]).toEqual([404, 404, []]);
  expect((await postern.get(`/deliveries?destinationId=${destination.id}`)).data).toHaveLength(1);
  expect((await download(postern, `${delivery}/body`)).bytes.equals(receiver.requests[0].body)).toBe(true);
  expect(await postern.objects()).toHaveLength(1);
  await postern.patch('/workspaces/ws_default', { retention: { eventDays: 90 } });
  expect(await events()).toEqual([]);

  await days(60);
  expect([await status(delivery), await remains(), await postern.ledgerSql('SELECT 1 FROM dedup')]).toEqual([
    404,
    {},
    [],
  ]);
});

test('expiry never touches unfinished work, and counts from the outcome', async () => {
  await postern.patch('/workspaces/ws_default', { retention: { eventDays: 1, deliveryDays: 2 } });
  const { deliver, change, event, events, receiver } = await relay(postern, { destination: { paused: true } });
  const { id } = await deliver(large);
  await days(100);
  expect(await events()).toMatchObject([{ id, status: 'pending' }]);
  await change({ paused: false });
  await pass(postern, 23 * HOUR);
  expect([(await event(id)).status, JSON.parse(receiver.requests[0].text)]).toEqual(['delivered', large]);
  await days(2);
  expect(await remains()).toEqual({});
});

test('erasing an event removes every copy, and nothing of another', async () => {
  const {
    deliver,
    send: post,
    events,
  } = await relay(postern, { answer: { status: 500, body: 'MARKER' }, destination: { format: 'generic' } });
  const { id } = await deliver(large, { 'idempotency-key': 'MARKER' });
  await post(large, { 'idempotency-key': 'MARKER' });
  await pass(postern, SECOND);
  await postern.delete(`/events/${id}`);
  await pass(postern, 40 * SECOND, 20 * SECOND);
  expect([await status(`/events/${id}`), await events(), await remains()]).toEqual([404, [], {}]);
  expect(
    JSON.stringify([await postern.ledgerSql('SELECT * FROM dedup'), await postern.ledgerSql('SELECT * FROM state')]),
  ).not.toContain('MARKER');
});

test('deleting a destination or a webhook needs force while events are undelivered, and a webhook takes its history along', async () => {
  const [good, bad] = [await startReceiver(), await startReceiver(500)];
  const webhook = await postern.post('/webhooks', {
    name: 'two',
    destinations: [{ url: good.url }, { url: bad.url, format: 'generic' }],
  });
  const failing = `/destinations/${webhook.destinations[1].id}`;
  const { eventId } = await send(webhook.url, large);
  await pass(postern, SECOND);
  for (const path of [failing, `/webhooks/${webhook.id}`]) {
    expect((await postern.api('DELETE', path)).body.error).toMatchObject({
      code: 'undelivered_events',
      message: expect.stringContaining('1 pending'),
    });
  }
  await postern.delete(`${failing}?force=true`);
  await pass(postern, 2 * MINUTE, MINUTE);
  expect((await postern.get('/events')).data).toMatchObject([{ id: eventId, status: 'cancelled' }]);
  expect([bad.requests.length, await remains()]).toEqual([1, expect.objectContaining({ log: 1, arrivals: 1 })]);
  expect((await send(webhook.url)).status).toBe(200);

  await postern.idle();
  await postern.delete(`/webhooks/${webhook.id}`);
  await pass(postern, 10 * MINUTE, 5 * MINUTE);
  expect([await status(`/events/${eventId}`), await remains()]).toEqual([404, {}]);
  expect([
    await postern.d1('DB', 'SELECT 1 FROM webhooks'),
    await postern.d1('LOG', 'SELECT 1 FROM minute_counts'),
  ]).toEqual([[], []]);
});

test('a log that takes no writes blocks neither settings nor ingress', async () => {
  await postern.fault('LOG', 'fail');
  const { deliver, change } = await relay(postern);
  await change({ name: 'renamed' });
  await postern.cron();
  expect((await deliver()).status).toBe('delivered');
});
