import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { startPostern, usePostern } from '../support/index.ts';
import { NO_OUTAGE_HANDLING, pass, relay, SECOND, times } from '../support/scenario.ts';

const postern = usePostern();

const names = (requests) => requests.map(({ text }) => JSON.parse(text).name);

describe('an ordering key', () => {
  const ordered = (answer, retry = {}) =>
    relay(postern, { answer, destination: { orderingKey: '{{payload.key}}', retry, ...NO_OUTAGE_HANDLING } });
  const sendAll = async (send, list) => {
    const answers = [];
    for (const name of list) answers.push(await send({ key: name[0], name }));
    await postern.idle();
    return answers;
  };

  test('holds A2 while A1 is retried, and lets B1 go', async () => {
    const { send, receiver, delivery } = await ordered((_, index) => (index === 0 ? 500 : 200));
    const [, a2] = await sendAll(send, ['A1', 'A2', 'B1', 'A3']);
    expect([names(receiver.requests), (await delivery(a2.eventId)).waitingFor]).toEqual([
      ['A1', 'B1'],
      'earlier_event',
    ]);
    await pass(postern, 6 * SECOND);
    expect(names(receiver.requests)).toEqual(['A1', 'B1', 'A1', 'A2', 'A3']);
  });

  test('is released by a delivery that dies, is cancelled or is erased', async () => {
    const { send, receiver, delivery } = await ordered(({ text }) => (text.includes('A4') ? 200 : 500), {
      maxRetries: 1,
    });
    const [, a2, a3] = await sendAll(send, ['A1', 'A2', 'A3', 'A4']);
    await pass(postern, 6 * SECOND);
    await postern.post(`/deliveries/${(await delivery(a2.eventId)).id}/cancel`);
    await postern.idle();
    await postern.delete(`/events/${a3.eventId}`);
    await pass(postern, SECOND);
    expect(names(receiver.requests)).toEqual(['A1', 'A1', 'A2', 'A3', 'A4']);
  });

  test('keeps the order of every key through a third of the attempts failing', async () => {
    const arrived = [];
    const answer = ({ text }, index) => (index % 3 === 0 ? 500 : arrived.push(JSON.parse(text).name) && 200);
    const { send } = await ordered(answer, { strategy: 'linear' });
    const sent = Array.from({ length: 45 }, (_, index) => `${'ABC'[index % 3]}${index}`);
    await sendAll(send, sent);
    while (arrived.length < sent.length) await pass(postern, 6 * SECOND);
    const byKey = (list) => list.toSorted((a, b) => a[0].localeCompare(b[0]));
    expect(byKey(arrived)).toEqual(byKey(sent));
  });
});

test('maxConcurrency holds for first attempts, retries and replays together', async () => {
  let [open, most] = [0, 0];
  const answer = async ({ headers }) => {
    most = Math.max(most, ++open);
    await sleep(15);
    open--;
    return headers['postern-trigger'] === 'initial' ? 500 : 200;
  };
  const { send, receiver } = await relay(postern, {
    answer,
    destination: { maxConcurrency: 3, ...NO_OUTAGE_HANDLING },
  });
  const accepted = await times(20, () => send());
  await postern.idle();
  await Promise.all([
    postern.advance(6 * SECOND),
    ...accepted.map(({ eventId }) => postern.post(`/events/${eventId}/replay`)),
  ]);
  await receiver.waitFor(60);
  expect(most).toBe(3);
});

test('ratePerSecond spaces the attempts', async () => {
  const { send, receiver, outcome } = await relay(postern, { destination: { ratePerSecond: 20 } });
  const accepted = await times(30, () => send());
  await receiver.waitFor(30);
  const events = await Promise.all(accepted.map(({ eventId }) => outcome(eventId)));
  const starts = events
    .map(({ deliveries }) => Date.parse(deliveries[0].attempts[0].startedAt))
    .toSorted((a, b) => a - b);
  expect(Math.min(...starts.slice(1).map((start, index) => start - starts[index]))).toBeGreaterThanOrEqual(49);

  // Those are the turns that the ledger gave out. No runner may go before its own.
  const offsetMs = postern.now() - Date.now();
  const early = receiver.requests.filter(({ at }, index) => at + offsetMs < starts[index] - 10);
  expect(early).toEqual([]);
});

test.each([15, 120])(
  "six targets that hang for %i s keep no other webhook's backlog waiting",
  async (timeoutSeconds) => {
    const server = await startPostern();
    const hanging = await times(6, () =>
      relay(server, { answer: 'hang', destination: { timeoutSeconds, paused: true } }),
    );
    const healthy = await relay(server, { destination: { paused: true } });
    for (const { send } of [...hanging, healthy]) await times(20, () => send());
    for (const { change } of hanging) await change({ paused: false });
    await hanging[0].receiver.waitFor(1);

    await healthy.change({ paused: false });
    await healthy.receiver.waitFor(20);
    expect(await server.ledgerSql("SELECT 1 FROM arrivals WHERE deliveries LIKE '%no answer%'")).toEqual([]);
  },
);
