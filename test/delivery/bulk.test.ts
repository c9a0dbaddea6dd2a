import pMap from 'p-map';
import { expect, test } from 'vitest';
import { until, usePostern } from '../support/index.ts';
import { MINUTE, NO_OUTAGE_HANDLING, pass, relay, times } from '../support/scenario.ts';

const postern = usePostern();

async function deadLetters(count) {
  const made = await relay(postern, { answer: 500, destination: { retry: { maxRetries: 0 }, ...NO_OUTAGE_HANDLING } });
  const sent = await times(count, (index) => made.send({ type: index % 2 ? 'order.paid' : 'refund' }));
  await postern.idle();
  made.receiver.answer(200);
  made.receiver.requests.length = 0;
  return { ...made, sent, filter: { webhookId: made.webhook.id } };
}

async function finished({ id }) {
  await postern.idle();
  return postern.get(`/bulk-jobs/${id}`);
}

test('dead letters are grouped, counted, then redelivered by filter', async () => {
  const { filter, receiver, destination, events } = await deadLetters(30);
  expect((await postern.get(`/dead-letters?webhookId=${filter.webhookId}`)).data).toMatchObject([
    { destinationId: destination.id, cause: 'exhausted', reason: 'the target answered 500', count: 30 },
  ]);
  const request = { action: 'redeliver', filter: { ...filter, type: 'order.*' } };
  expect(await postern.post('/bulk-jobs/count', request)).toMatchObject({ count: 15, leftOut: [] });
  expect(receiver.requests).toEqual([]);
  expect(await finished(await postern.post('/bulk-jobs', request))).toMatchObject({
    status: 'done',
    total: 15,
    applied: 15,
    passedOver: 0,
  });
  expect([receiver.requests.length, (await events('status=failed')).length]).toEqual([15, 15]);
});

/** Events that came while the destination was disabled, and that a replay now delivers. */
async function undelivered(count, body = (index): unknown => ({ index }), destination = {}) {
  const made = await relay(postern, { destination: { ...destination, enabled: false } });
  const sent = await pMap(Array.from({ length: count }), (_, index) => made.send(body(index)), { concurrency: 16 });
  await postern.idle();
  await made.change({ enabled: true });
  return { ...made, sent, filter: { webhookId: made.webhook.id } };
}

test('a replay of several pages happens once, though its messages repeat and a ledger fails', async () => {
  const { filter, receiver } = await undelivered(510);
  await postern.fault('QUEUE', 'repeat');
  await postern.fault('LEDGER', 'fail-after-commit', { method: 'replay', times: 2 });
  const job = await postern.post('/bulk-jobs', { action: 'replay', filter });
  expect((await finished(job)).status).toBe('running');
  await pass(postern, 2 * MINUTE);
  await postern.cron();
  expect(await finished(job)).toMatchObject({ status: 'done', total: 510, applied: 510 });
  await postern.heal();
  expect(new Set(receiver.requests.map(({ headers }) => headers['postern-event-id'])).size).toBe(510);
  expect(receiver.requests).toHaveLength(510);
});

test('a job shows its progress and can be stopped, and a page takes a few ledger calls', async () => {
  const { filter, change, state } = await undelivered(510);
  await change({ paused: true });
  await postern.fault('LEDGER', 'hang', { method: 'replay', times: 1 });
  const before = await postern.calls('LEDGER');
  const job = await postern.post('/bulk-jobs', { action: 'replay', filter });
  await until(async () => (await postern.calls('LEDGER')) >= before + 3);
  expect((await postern.post(`/bulk-jobs/${job.id}/stop`)).status).toBe('stopped');
  await postern.heal();
  expect(await finished(job)).toMatchObject({ status: 'stopped', total: 510, applied: 500 });
  expect((await postern.calls('LEDGER')) - before).toBeLessThan(20);
  expect((await state()).backlog).toBe(500);
});

test('a replay filters each event by its own body and keeps their order, whatever their sizes', async () => {
  const padding = (index) => 'x'.repeat(index % 5 === 0 ? 300_000 : 200_000);
  const destination = {
    orderingKey: 'all',
    filter: { conditions: [{ path: 'payload.wanted', op: 'exists', value: true }] },
  };
  const body = (index) => ({ index, wanted: index % 3 === 0 ? undefined : true, padding: padding(index) });
  const { filter, receiver, sent } = await undelivered(18, body, destination);
  const job = await finished(await postern.post('/bulk-jobs', { action: 'replay', filter }));
  expect(job).toMatchObject({ applied: 12, leftOut: [{ reason: 'destination_filter', count: 6 }] });
  expect(receiver.requests.map(({ headers }) => headers['postern-event-id'])).toEqual(
    sent.flatMap(({ eventId }, index): string[] => (index % 3 === 0 ? [] : [eventId])).toSorted(),
  );
});

test('cancelling can be limited to the deliveries of chosen events', async () => {
  const { send, webhook, change, receiver } = await relay(postern, { destination: { paused: true } });
  const [kept, ...others] = await times(5, () => send());
  const request = {
    action: 'cancel',
    filter: { webhookId: webhook.id },
    eventIds: others.map(({ eventId }) => eventId),
  };
  expect((await finished(await postern.post('/bulk-jobs', request))).applied).toBe(4);
  await change({ paused: false });
  await postern.idle();
  expect(receiver.requests.map(({ headers }) => headers['postern-event-id'])).toEqual([kept.eventId]);
});
