import { beforeEach, describe, expect, test } from 'vitest';
import { startPostern, startReceiver, until } from '../support/index.ts';
import { DAY, HOUR, MINUTE, NO_OUTAGE_HANDLING, pass, relay, SECOND, times } from '../support/scenario.ts';

let postern;
beforeEach(async () => {
  postern = await startPostern();
});

const SLOW_RETRIES = { retry: { strategy: 'linear', delaySeconds: 3600, jitter: 0 } };
const condition = (state) => state().then(({ health, circuitState }) => `${health} ${circuitState}`);

describe('three days of outage under default settings end with every event delivered', () => {
  test.each([404, 500, 'hang'])('%s', { timeout: 120_000 }, async (answer) => {
    const { send, receiver, events, state } = await relay(postern, { answer });
    const inFlight = async () => (await postern.ledgerSql("SELECT 1 FROM jobs WHERE state = 'leased'")).length;
    /** Attempts that hang end only when the clock passes their timeout. */
    async function step(ms) {
      const before = receiver.requests.length;
      await postern.advance(ms);
      if (answer !== 'hang') return postern.idle();
      await until(() => receiver.requests.length > before);
      await until(async () => (await inFlight()) === 0 || (await postern.advance(15 * SECOND)));
    }
    for (let hour = 0; hour < 72; hour += 2) {
      if (hour % 24 === 0) await times(2, () => send());
      await step(2 * HOUR);
    }
    expect(await condition(state)).toMatch(answer === 404 ? 'down closed' : /down (half_)?open/);
    expect(await events('status=delivered')).toEqual([]);
    // Silence is tried too seldom here to be sure of spending a delivery's retries.
    expect(answer === 'hang' || (await events('status=failed')).length > 0).toBe(true);

    receiver.answer(200);
    await postern.advance(MINUTE);
    await pass(postern, 40 * MINUTE, 10 * MINUTE);
    expect((await events()).map(({ status }) => status)).toEqual(Array(6).fill('delivered'));
    expect(await condition(state)).toBe('healthy closed');
  });
});

describe('the circuit', () => {
  const failing = (answer, destination = {}) =>
    relay(postern, { answer, destination: { ...SLOW_RETRIES, recovery: { enabled: false }, ...destination } });

  test('goes closed, open, half open, open, half open, closed, and its backlog spends no retries', async () => {
    const { deliver, send, receiver, state, delivery, events } = await failing(503);
    const seen = [];
    for (let failures = 0; failures < 5; failures++) {
      await deliver();
      seen.push(await condition(state));
    }
    expect(seen).toEqual(['healthy closed', 'degraded closed', 'degraded closed', 'down closed', 'down open']);

    const held = await times(10, () => send());
    await pass(postern, 20 * SECOND);
    expect(receiver.requests).toHaveLength(5);
    expect(await delivery(held[0].eventId)).toMatchObject({ waitingFor: 'circuit', attempts: [] });

    let release;
    const answered = new Promise((resolve) => (release = resolve));
    receiver.answer(() => answered);
    await postern.advance(11 * SECOND);
    await receiver.waitFor(8);
    expect(await condition(state)).toBe('down half_open');
    release(503);
    await postern.idle();
    expect([receiver.requests.length, await condition(state)]).toEqual([8, 'down open']);

    receiver.answer(200);
    await pass(postern, 31 * SECOND);
    expect([await condition(state), (await events('status=delivered')).length]).toEqual(['healthy closed', 7]);
  });

  test.each([
    [408, 'open'],
    [429, 'open'],
    ['reset', 'open'],
    [404, 'closed'],
    [401, 'closed'],
  ])('two of %s leave it %s', async (answer, expected) => {
    const healthThresholds = { degradedAfter: 1, downAfter: 2 };
    const { deliver, state } = await failing(answer, { circuit: { failureThreshold: 2 }, healthThresholds });
    await deliver();
    await deliver();
    expect(await condition(state)).toBe(`down ${expected}`);
  });

  test('survives a restart, and can be reset by hand', async () => {
    const { deliver, receiver, state, destination } = await failing(500, {
      circuit: { failureThreshold: 1, cooldownSeconds: 600 },
    });
    await deliver();
    await postern.restart();
    const { id } = await deliver();
    expect([receiver.requests.length, (await state()).circuitState]).toEqual([1, 'open']);
    receiver.answer(200);
    expect((await postern.post(`/destinations/${destination.id}/reset-circuit`)).circuitState).toBe('closed');
    expect((await receiver.waitFor(2))[1].headers['postern-event-id']).toBe(id);
  });

  test('an event that always fails neither holds up the others nor lives for ever', async () => {
    const answer = ({ text }) => (text.includes('poison') ? 500 : 200);
    const { deliver, event, receiver, state } = await relay(postern, {
      answer,
      destination: { retry: { maxRetries: 6 } },
    });
    const poison = await deliver({ poison: true });
    while (receiver.requests.length < 5) await pass(postern, 10 * SECOND);
    expect((await state()).circuitState).toBe('open');
    const good = await deliver();
    await pass(postern, 30 * SECOND);
    expect((await event(good.id)).status).toBe('delivered');

    for (let round = 0; round < 4; round++) {
      await pass(postern, 70 * MINUTE, 10 * MINUTE);
      await deliver();
    }
    const attempts = receiver.requests.length;
    await pass(postern, DAY, 6 * HOUR);
    expect([(await event(poison.id)).status, receiver.requests.length]).toEqual(['failed', attempts]);
  });
});

describe('auto-recovery', () => {
  async function outage(destination) {
    const made = await relay(postern, { answer: 404, destination: { retry: { maxRetries: 0 }, ...destination } });
    for (let sent = 0; sent < 4; sent++) await made.deliver({ key: sent });
    return made;
  }

  test('probes the health URL, then redelivers what failed during the outage and nothing older', async () => {
    const health = await startReceiver(503);
    const { deliver, receiver, events, state } = await relay(postern, {
      answer: (_, index) => (index === 1 ? 200 : 404),
      destination: { retry: { maxRetries: 0 }, recovery: { healthUrl: health.url } },
    });
    for (let sent = 0; sent < 6; sent++) await deliver();
    await pass(postern, 3 * 61 * SECOND, 61 * SECOND);
    expect([health.requests.map(({ method }) => method), receiver.requests.length]).toEqual([['GET', 'GET', 'GET'], 6]);
    health.answer(200);
    receiver.answer(200);
    await pass(postern, 2 * MINUTE, MINUTE);
    expect((await events()).map(({ status }) => status)).toEqual([...Array(5).fill('delivered'), 'failed']);
    expect([(await state()).health, receiver.requests.at(-1).headers['postern-trigger']]).toEqual([
      'healthy',
      'redeliver',
    ]);
  });

  test('probes with each failed delivery in turn', async () => {
    const { receiver, events } = await outage();
    await pass(postern, 4 * 61 * SECOND, 61 * SECOND);
    expect(receiver.requests.slice(4).map(({ text }) => JSON.parse(text).key)).toEqual([0, 1, 2, 3]);
    expect(await events('status=failed')).toHaveLength(4);
  });

  test('a probe spends no retry, and respects Retry-After', async () => {
    const destination = {
      retry: { strategy: 'linear', delaySeconds: 7200, maxRetries: 1 },
      healthThresholds: { degradedAfter: 1, downAfter: 1 },
    };
    const { deliver, receiver, delivery } = await relay(postern, {
      answer: { status: 404, headers: { 'retry-after': '600' } },
      destination,
    });
    const { id } = await deliver();
    await pass(postern, 9 * MINUTE, MINUTE);
    expect(receiver.requests).toHaveLength(1);
    await pass(postern, 36 * MINUTE, 12 * MINUTE);
    expect(await delivery(id)).toMatchObject({
      status: 'pending',
      attempts: [{ probe: false }, { probe: true }, { probe: true }, { probe: true }],
    });
  });

  test.each([
    ['turned off', { recovery: { redeliver: false } }],
    ['under an ordering key', { orderingKey: '{{payload.key}}' }],
    ['for a status that is not retried', { retry: { retryOn: ['5xx'] } }],
  ])('redelivers nothing when %s', async (_name, destination) => {
    const { receiver, deliver, state } = await outage(destination);
    receiver.answer(200);
    await pass(postern, HOUR, 20 * MINUTE);
    await deliver();
    await pass(postern, HOUR, 20 * MINUTE);
    expect([receiver.requests.length, (await state()).health]).toEqual([5, 'healthy']);
  });

  test('what has waited 30 days on a dead target fails as expired, and what was paused does not', async () => {
    const dead = await relay(postern, { answer: 410 });
    const paused = await relay(postern, { destination: { paused: true } });
    const [first, second] = [await dead.deliver(), await paused.deliver()];
    await pass(postern, 29 * DAY);
    expect((await dead.event(first.id)).status).toBe('pending');
    await pass(postern, 2 * DAY, DAY);
    expect(await dead.delivery(first.id)).toMatchObject({ status: 'failed', cause: 'expired' });
    expect(await paused.delivery(second.id)).toMatchObject({ status: 'pending', waitingFor: 'resume' });
  });
});

describe('holding', () => {
  test('a paused destination holds, and later drains', async () => {
    const { send, receiver, change, state } = await relay(postern, { destination: { paused: true } });
    await times(120, () => send());
    await pass(postern, HOUR);
    expect([receiver.requests.length, (await state()).backlog]).toEqual([0, 120]);
    await change({ paused: false });
    await postern.idle();
    expect([receiver.requests.length, (await state()).backlog]).toEqual([120, 0]);
  });

  test('a 410 pauses it and says so', async () => {
    const { deliver, receiver, state, change, events } = await relay(postern, { answer: 410 });
    await deliver();
    await deliver();
    await pass(postern, HOUR);
    expect(await state()).toMatchObject({ paused: true, pausedReason: expect.stringContaining('410'), backlog: 2 });
    receiver.answer(200);
    expect(await change({ paused: false })).toMatchObject({ paused: false, pausedReason: null });
    await postern.idle();
    expect([receiver.requests.length, (await events('status=delivered')).length]).toEqual([3, 2]);
  });
});

test('fallbacks are tried in order within one attempt, and each is recorded', async () => {
  const spare = await startReceiver(({ url }) => (url === '/a' ? 502 : 200));
  const fallbackUrls = ['/a', '/b', '/c'].map((path) => spare.url + path);
  const { deliver, receiver } = await relay(postern, {
    answer: 'reset',
    destination: { fallbackUrls, ...NO_OUTAGE_HANDLING },
  });
  const earlierTries = [
    { url: receiver.url, error: 'connection refused or lost' },
    { url: fallbackUrls[0], statusCode: 502 },
  ];
  expect((await deliver()).deliveries).toMatchObject([
    { status: 'delivered', attempts: [{ url: fallbackUrls[1], earlierTries }] },
  ]);
  expect(spare.requests.map(({ url }) => url)).toEqual(['/a', '/b']);
});
