// Many events at once, to targets that take their time.
import { expect, test } from 'vitest';
import { startPostern, until } from '../support/index.ts';
import '../support/with-resolvers.ts';
import { pass, relay, SECOND, times, NO_OUTAGE_HANDLING } from '../support/scenario.ts';

const totalOf = async (postern, { id }) => (await postern.get(`/stats?webhookId=${id}`)).total;

/** A target that keeps every request open until it is told to answer. */
function slowTarget() {
  const { promise, resolve } = Promise.withResolvers<number>();
  return { answer: () => promise, answerAll: () => resolve(200) };
}

async function backlog(postern, count: number, options, body = (index: number): object => ({ index })) {
  const made = await relay(postern, { ...options, destination: { ...options.destination, paused: true } });
  for (let index = 0; index < count; index++) await made.send(body(index));
  await made.change({ paused: false });
  return made;
}

test.each([
  ['a backlog', 40, { destination: { maxConcurrency: 40 } }],
  ['a backlog under 20 ordering keys', 20, { destination: { orderingKey: '{{payload.key}}' } }],
  ['a backlog of the lowest priority', 10, { webhook: { priority: 10 } }],
])('%s has %i attempts under way at once', async (_, allowed, options) => {
  const postern = await startPostern();
  const { answer, answerAll } = slowTarget();
  const { receiver } = await backlog(postern, 60, { ...options, answer }, (index) => ({ index, key: index % 20 }));
  await receiver.waitFor(allowed);
  await postern.advance(5 * SECOND);
  expect(await postern.askLedgers('runnersWanted')).toMatchObject([{ wanted: 0 }]);
  expect(receiver.requests).toHaveLength(allowed);
  answerAll();
  await postern.idle();
  expect(receiver.requests).toHaveLength(60);
});

test('a runner goes on past the jobs that one alarm may do, without the queue', async () => {
  const postern = await startPostern();
  const { answer, answerAll } = slowTarget();
  const { receiver } = await backlog(postern, 130, { answer, destination: { maxConcurrency: 1 } });
  await receiver.waitFor(1);
  await postern.fault('QUEUE', 'lose');
  answerAll();
  await postern.idle();
  expect(receiver.requests).toHaveLength(130);
});

test('a runner that cannot be started is asked for again', async () => {
  const postern = await startPostern();
  await postern.fault('RUNNER', 'fail', { times: 1 });
  const { receiver } = await backlog(postern, 1, {});
  await postern.idle();
  expect(receiver.requests).toHaveLength(0);
  await pass(postern, 4 * SECOND);
  expect(receiver.requests).toHaveLength(1);
});

test('a retry that is due goes ahead of a backlog', async () => {
  const postern = await startPostern();
  const { receiver, send, change, event } = await relay(postern, {
    answer: 500,
    destination: { maxConcurrency: 1, ...NO_OUTAGE_HANDLING },
  });
  const { eventId } = await send({ retried: true });
  await until(async () => (await event(eventId)).deliveries[0].waitingFor === 'retry');
  await change({ paused: true });
  await times(10, (index) => send({ index }));
  await pass(postern, 10 * SECOND);
  await change({ paused: false });
  expect((await receiver.waitFor(2))[1].headers['postern-event-id']).toBe(eventId);
});

test.each([100, 2])('a burst is delivered once and recorded, with %i attempts at a time', async (maxConcurrency) => {
  const postern = await startPostern();
  const { webhook, receiver, send } = await relay(postern, { destination: { maxConcurrency } });
  await times(30, async () => {
    for (let sent = 0; sent < 5; sent++) await send();
  });
  await pass(postern, SECOND);
  expect(receiver.requests).toHaveLength(150);
  expect(await totalOf(postern, webhook)).toMatchObject({ accepted: 150, attempts: 150, delivered: 150 });
});
