// Events that a healthy target keeps refusing, and what becomes of them afterwards.
import { expect, test } from 'vitest';
import { startReceiver, usePostern } from '../support/index.ts';
import { MINUTE, NO_OUTAGE_HANDLING, pass, relay, SECOND, times } from '../support/scenario.ts';

const postern = usePostern();
const HOURLY = { strategy: 'linear', delaySeconds: 3600, jitter: 0, maxRetries: 1 };
const ONCE = { retry: { maxRetries: 0 }, ...NO_OUTAGE_HANDLING };

test('several bad events among good ones keep their retries, and do not open the circuit again', async () => {
  const answer = ({ text }) => (text.includes('bad') ? 500 : 200);
  const { deliver, delivery, state } = await relay(postern, { answer, destination: { retry: HOURLY } });
  const bad = await times(5, () => deliver({ bad: true }));
  await deliver();
  await pass(postern, 31 * SECOND);
  for (let sent = 0; sent < 5; sent++) expect((await deliver()).status).toBe('delivered');

  expect(await state()).toMatchObject({ health: 'healthy', circuitState: 'closed' });
  for (const { id } of bad) {
    const { status, attemptCount } = await delivery(id);
    expect([status, attemptCount <= 3]).toEqual(['pending', true]);
  }
});

test('a health URL that answers beside a broken handler spends no retries', async () => {
  const health = await startReceiver();
  const destination = { retry: HOURLY, recovery: { healthUrl: health.url } };
  const { deliver, events } = await relay(postern, { answer: 404, destination });
  await times(4, () => deliver());
  await pass(postern, 10 * MINUTE, 61 * SECOND);
  expect(health.requests.length).toBeGreaterThan(1);
  expect(await events('status=pending')).toHaveLength(4);
});

test('a replay that gets through takes the dead letter off the list', async () => {
  const { deliver, receiver, event, state, webhook } = await relay(postern, { answer: 500, destination: ONCE });
  const { id } = await deliver();
  await postern.post(`/events/${id}/replay`);
  await postern.idle();
  expect((await state()).deadLetters).toBe(2);
  receiver.answer(200);
  await postern.post(`/events/${id}/replay`);
  await postern.idle();

  const replaced = { status: 'cancelled', reason: 'a replay has delivered it' };
  expect(await event(id)).toMatchObject({
    status: 'delivered',
    deliveries: [replaced, replaced, { status: 'delivered' }],
  });
  expect(
    await postern.post('/bulk-jobs/count', { action: 'redeliver', filter: { webhookId: webhook.id } }),
  ).toMatchObject({
    count: 0,
  });
});

test('a failed test is no dead letter, and bulk jobs leave tests and filtered events alone', async () => {
  const filter = { eventTypes: ['paid'] };
  const { deliver, destination, state, webhook } = await relay(postern, { answer: 500, destination: { filter } });
  expect((await postern.post(`/destinations/${destination.id}/test`)).deliveries).toMatchObject([
    { status: 'failed', cause: 'test' },
  ]);
  await deliver({ type: 'other' });
  const count = async (action: string, more = {}) =>
    (await postern.post('/bulk-jobs/count', { action, filter: { webhookId: webhook.id, ...more } })).count;

  expect([(await state()).deadLetters, (await postern.get(`/dead-letters?webhookId=${webhook.id}`)).data]).toEqual([
    0,
    [],
  ]);
  expect([
    await count('redeliver', { status: ['failed', 'skipped'] }),
    await count('redeliver', { status: 'skipped', cause: 'filtered' }),
  ]).toEqual([0, 1]);
  expect([await count('replay'), await count('replay', { source: 'call,test' })]).toEqual([1, 2]);
});

test('an ordering key of any length is taken, and is not stored', async () => {
  const { deliver } = await relay(postern, { destination: { orderingKey: '{{payload.key}}' } });
  expect((await deliver({ key: 'k'.repeat(3_000_000) })).status).toBe('delivered');
  expect(await postern.ledgerSql("SELECT 1 FROM arrivals WHERE deliveries LIKE '%kkkkk%'")).toEqual([]);
});
