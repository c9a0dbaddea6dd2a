import { expect, test } from 'vitest';
import { startReceiver, usePostern } from '../support/index.ts';
import { pass, relay, SECOND } from '../support/scenario.ts';

const postern = usePostern();

/** A destination with one delivered, one failed and one pending event. */
async function withHistory() {
  const made = await relay(postern, {
    answer: (_, index) => (index === 0 ? 200 : 500),
    destination: { name: 'billing', retry: { maxRetries: 0 } },
  });
  const [delivered, failed] = [await made.deliver(), await made.deliver()];
  await made.change({ paused: true });
  return { ...made, delivered, failed, pending: await made.deliver(), path: `/destinations/${made.destination.id}` };
}

async function remove(path) {
  await postern.delete(`${path}?force=true`);
  await pass(postern, SECOND);
}

test('deleting a destination keeps what happened to its events', async () => {
  const { delivered, failed, pending, path, events, delivery, webhook, receiver } = await withHistory();
  expect((await postern.api('DELETE', path)).body.error.message).toContain(
    '1 pending and 1 failed deliveries unsent; their events stay, and can be replayed',
  );
  await remove(path);

  expect((await events()).map(({ status }) => status)).toEqual(['cancelled', 'failed', 'delivered']);
  const deleted = { deletedDestinationName: 'billing', cause: 'destination_deleted' };
  expect(await Promise.all([delivered, failed, pending].map(({ id }) => delivery(id)))).toMatchObject([
    { ...delivered.deliveries[0], deletedDestinationName: 'billing' },
    { ...failed.deliveries[0], ...deleted },
    { status: 'cancelled', reason: 'the destination was deleted', ...deleted },
  ]);
  expect((await postern.get(`/dead-letters?webhookId=${webhook.id}`)).data).toEqual([]);
  expect((await postern.get(`/stats?webhookId=${webhook.id}`)).total).toMatchObject({ delivered: 1, deadLettered: 0 });
  expect(receiver.requests).toHaveLength(2);
});

test('its deliveries cannot be redelivered, but their events can be replayed and a failure dismissed', async () => {
  const { failed, pending, path, webhook, event } = await withHistory();
  await remove(path);
  const failure = `/deliveries/${failed.deliveries[0].id}`;
  expect(await postern.api('POST', `${failure}/redeliver`)).toMatchObject({
    status: 409,
    body: { error: { message: expect.stringContaining('Replay the event') } },
  });
  const filter = { webhookId: webhook.id };
  expect((await postern.post('/bulk-jobs/count', { action: 'redeliver', filter })).count).toBe(0);

  const next = await startReceiver();
  await postern.post(`/webhooks/${webhook.id}/destinations`, { url: next.url });
  await postern.post(`/events/${pending.id}/replay`);
  expect((await next.waitFor(1))[0].headers['webhook-id']).not.toBe(pending.deliveries[0].id);
  await postern.post(`${failure}/cancel`);
  expect((await event(failed.id)).status).toBe('cancelled');
});

test.each([
  [200, 'delivered'],
  [500, 'cancelled'],
])('an attempt that is answered %i after the deletion is recorded, and ends %s', async (statusCode, status) => {
  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  const { send, receiver, destination, delivery } = await relay(postern, { answer: () => answered });
  const { eventId } = await send();
  await receiver.waitFor(1);
  await postern.delete(`/destinations/${destination.id}?force=true`);
  answer(statusCode);
  await pass(postern, SECOND);
  expect(await delivery(eventId)).toMatchObject({ status, attempts: [{ statusCode }] });
});
