// A bad event is no outage, and an outage is still noticed beside one.
import { beforeEach, expect, test } from 'vitest';
import { startPostern } from '../support/index.ts';
import { HOUR, MINUTE, pass, relay, SECOND, times } from '../support/scenario.ts';

let postern;
beforeEach(async () => {
  postern = await startPostern();
});

const failsBad = (answer) => (request) => (request.text.includes('bad') ? answer : 200);
const HEALTHY = { health: 'healthy', circuitState: 'closed' };
const ONCE = { retry: { maxRetries: 0 } };

test.each([
  [500, 'good bad good'],
  [500, 'good good bad'],
  [503, 'good bad good'],
  ['reset', 'bad good'],
])('one event that gets %s in "%s" leaves the destination healthy, also across a restart', async (answer, order) => {
  const { deliver, state, receiver } = await relay(postern, { answer: failsBad(answer) });
  for (const kind of order.split(' ')) await deliver({ kind });
  await postern.restart();
  await pass(postern, 80 * MINUTE, 10 * MINUTE);
  expect(receiver.requests.filter(({ text }) => text.includes('bad')).length).toBeGreaterThan(7);
  expect(await state()).toMatchObject(HEALTHY);
});

test('the only event of a quiet destination still shows an outage, and is delivered after it', async () => {
  const { deliver, state, receiver, event } = await relay(postern, { destination: { retry: { maxRetries: 4 } } });
  await deliver();
  await pass(postern, MINUTE);
  receiver.answer(500);
  const { id } = await deliver();
  await pass(postern, 10 * MINUTE, MINUTE);
  expect([(await state()).health, (await event(id)).status]).toEqual(['down', 'failed']);
  receiver.answer(200);
  await pass(postern, 4 * MINUTE, 2 * MINUTE);
  expect((await event(id)).status).toBe('delivered');
});

test('a target that fails again under its backlog is down again', async () => {
  const { send, deliver, state, receiver } = await relay(postern, {
    answer: failsBad(500),
    destination: { circuit: { enabled: false }, recovery: { enabled: false } },
  });
  await times(6, () => send({ bad: true }));
  await postern.idle();
  await deliver();
  expect(await state()).toMatchObject(HEALTHY);
  receiver.answer(500);
  await pass(postern, 2 * MINUTE, 30 * SECOND);
  expect((await state()).health).toBe('down');
});

test.each([400, 409, 413, 422])('%i is no outage, and redelivering one such event sends only that', async (answer) => {
  const { deliver, state, receiver } = await relay(postern, { answer, destination: ONCE });
  const rejected = await times(6, (index) => deliver({ index }));
  await pass(postern, 10 * MINUTE, 5 * MINUTE);
  expect([await state(), receiver.requests.length]).toMatchObject([{ ...HEALTHY, deadLetters: 6 }, 6]);

  receiver.answer(200);
  await postern.post(`/deliveries/${rejected[2].deliveries[0].id}/redeliver`);
  await pass(postern, HOUR, 30 * MINUTE);
  expect(receiver.requests.slice(6).map(({ text }) => text)).toEqual(['{"index":2}']);
});

test('recovery from an outage leaves out what was rejected during it', async () => {
  const { deliver, receiver, events } = await relay(postern, {
    answer: ({ text }) => (text.includes('bad') ? 422 : 404),
    destination: ONCE,
  });
  for (const kind of ['good', 'good', 'bad', 'good', 'good']) await deliver({ kind });
  receiver.answer(200);
  await pass(postern, 4 * MINUTE, 2 * MINUTE);
  expect((await events()).map(({ status }) => status).join()).toBe('delivered,delivered,failed,delivered,delivered');
});
