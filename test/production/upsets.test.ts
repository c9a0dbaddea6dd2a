// What Cloudflare does now and then, and workerd never: overload, resets, and two versions of the code at once.
import { afterEach, describe, expect, test } from 'vitest';
import { startPostern, usePostern } from '../support/index.ts';
import { MINUTE, pass, relay, SECOND, times } from '../support/scenario.ts';

describe('a ledger', () => {
  const postern = usePostern();
  afterEach(() => postern.heal());

  test('that is overloaded is asked once, and the sender gets 503', async () => {
    const { send, deliver, events } = await relay(postern);
    await deliver();
    await postern.fault('LEDGER', 'fail', { retryable: true, overloaded: true });
    const before = await postern.calls('LEDGER');
    const { status, headers } = await send();
    expect([status, headers.has('retry-after')]).toEqual([503, true]);
    expect((await postern.calls('LEDGER')) - before).toBe(1);
    await postern.heal();
    expect(await events()).toHaveLength(1);
  });

  test('that is too loaded to hear of a delivery has it made again, under the same id', async () => {
    const { deliver, event, receiver } = await relay(postern);
    await postern.fault('LEDGER', 'fail', { method: 'settle', retryable: true, overloaded: true, times: 1 });
    const { id, status } = await deliver();
    expect(status).toBe('pending');
    await pass(postern, MINUTE);
    expect((await event(id)).status).toBe('delivered');
    const [first, ...others] = receiver.requests.map(({ headers }) => headers['webhook-id']);
    expect(others).toEqual([first]);
  });

  test.for([
    ['accept', 'fail'],
    ['accept', 'fail-after-commit'],
    ['settle', 'fail'],
    ['settle', 'fail-after-commit'],
  ] as const)('that is reset in %s (%s) makes one event of each of many calls', async ([method, mode]) => {
    const { send, events, receiver } = await relay(postern);
    await postern.fault('LEDGER', mode, { method, retryable: true, times: 2 });
    const replies = await times(20, (index) => send({ index }));
    expect(replies.map(({ status }) => status)).toEqual(Array(20).fill(200));
    await pass(postern, MINUTE);
    const ids = replies.map(({ eventId }): string => eventId).toSorted();
    expect((await events('status=delivered')).map(({ id }) => id).toSorted()).toEqual(ids);
    expect(receiver.requests.map(({ headers }) => String(headers['postern-event-id'])).toSorted()).toEqual(ids);
  });
});

test('during a deploy, what one version does not know harms nothing', async () => {
  const postern = await startPostern();
  const { deliver, event, destination, receiver } = await relay(postern, { destination: { timeoutSeconds: 60 } });
  const [{ value }] = await postern.ledgerSql("SELECT value FROM state WHERE name = 'settings'");
  const { ledger } = JSON.parse(value);

  // A job of a new kind is left to its lease, and the ledger asks for another runner.
  await postern.fault('LEDGER', 'answer', { method: 'claim', value: [{ kind: 'new', expiresAt: 0 }], times: 1 });
  const { id, status } = await deliver();
  expect(status).toBe('pending');

  // One message that is understood works, whatever shares its batch and whatever fields it has gained.
  const strangers = [null, 'text', { newJobId: 'job_1' }, { ledger: 5 }, { bulkJobId: 'gone' }];
  await postern.enqueue('WORK_QUEUE', ...strangers, { ledger, hint: 'new' });
  await postern.idle();
  expect((await event(id)).status).toBe('delivered');

  const settlement = { kind: 'new', destinationId: destination.id, durationMs: 9 * SECOND };
  expect(await postern.askLedgers('settle', settlement, { jobs: 0, withinMs: 0 })).toEqual([[]]);
  expect(await postern.ledgerSql("SELECT value FROM state WHERE name = 'targets'")).toEqual([]);
  expect(receiver.requests).toHaveLength(1);
});
