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

test('a replay of several pages happens once, though its messages repeat and a ledger fails', async () => {
  const { filter, receiver } = await deadLetters(130);
  await postern.fault('QUEUE', 'repeat');
  await postern.fault('LEDGER', 'fail-after-commit', { method: 'replay', times: 2 });
  const job = await postern.post('/bulk-jobs', { action: 'replay', filter });
  expect((await finished(job)).status).toBe('running');
  await pass(postern, 2 * MINUTE);
  await postern.cron();
  expect(await finished(job)).toMatchObject({ status: 'done', total: 130, applied: 130 });
  await postern.heal();
  expect(new Set(receiver.requests.map(({ headers }) => headers['postern-event-id'])).size).toBe(130);
  expect(receiver.requests).toHaveLength(130);
});

test('a job shows its progress, and can be stopped', async () => {
  const { filter, receiver } = await deadLetters(130);
  await postern.fault('LEDGER', 'hang', { method: 'replay', times: 1 });
  const before = await postern.calls('LEDGER');
  const job = await postern.post('/bulk-jobs', { action: 'replay', filter });
  await until(async () => (await postern.calls('LEDGER')) >= before + 3);
  expect((await postern.post(`/bulk-jobs/${job.id}/stop`)).status).toBe('stopped');
  await postern.heal();
  expect(await finished(job)).toMatchObject({ status: 'stopped', total: 130, applied: 100 });
  expect(receiver.requests).toHaveLength(100);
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
