import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect, test } from 'vitest';
import { startPostern, until } from '../support/index.ts';
import { DAY, MINUTE, NO_OUTAGE_HANDLING, pass, relay, SECOND, send, times } from '../support/scenario.ts';

let postern;
beforeEach(async () => {
  postern = await startPostern();
});

const ids = (requests) => requests.map(({ headers }) => headers['postern-event-id']);
const byText = (a, b) => a.localeCompare(b);
const failsFirstAttempts = ({ headers }) => (headers['postern-attempt'] === '1' ? 500 : 200);

describe('the queue', () => {
  test.each(['lose', 'fail', 'repeat', 'hold'])('with messages that %s, every retry is made once', async (mode) => {
    const {
      receiver,
      send: post,
      events,
    } = await relay(postern, { answer: failsFirstAttempts, destination: NO_OUTAGE_HANDLING });
    const accepted = await times(20, () => post());
    await postern.fault('QUEUE', mode);
    await pass(postern, 20 * SECOND, 10 * SECOND);
    expect(receiver.requests).toHaveLength(mode === 'repeat' ? 40 : 20);

    await postern.heal();
    await pass(postern, MINUTE);
    const twice = accepted.flatMap(({ eventId }) => [eventId, eventId]);
    expect(ids(receiver.requests).toSorted(byText)).toEqual(twice.toSorted(byText));
    expect(await events('status=delivered')).toHaveLength(20);
  });
});

describe('D1', () => {
  test.each(['fail', 'hang', 'fail-after-commit'])(
    'while writes to the log %s, the retry runs, and the log catches up',
    async (mode) => {
      const { receiver, send: post, event, webhook } = await relay(postern, { answer: failsFirstAttempts });
      await postern.fault('LOG', mode);
      const { eventId } = await post();
      await until(async () => (await event(eventId)).deliveries[0].attemptCount === 1);
      await postern.advance(SECOND);
      await postern.advance(5 * SECOND);
      await receiver.waitFor(2);
      await until(async () => (await event(eventId)).status === 'delivered');
      const lag = new RegExp(`postern_log_lag_seconds\\{webhook_id="${webhook.id}".*\\} (.*)`).exec(
        await postern.get('/metrics'),
      );
      expect(Number(lag[1])).toBeGreaterThanOrEqual(6);

      await postern.heal();
      await pass(postern, 2 * MINUTE, MINUTE);
      expect((await postern.get('/events')).data).toMatchObject([{ id: eventId, status: 'delivered' }]);
      expect((await postern.get('/stats')).total).toMatchObject({ accepted: 1, attempts: 2, delivered: 1 });
    },
  );

  test('a known address needs neither database, and one that must be looked up gets 503, never 404', async () => {
    const known = await relay(postern, { answer: failsFirstAttempts });
    const cold = await relay(postern);
    // A token as 0.2.0 made them, which names no ledger.
    const token = crypto.randomUUID().replaceAll('-', '');
    const change = `token = '${token}', version = version + 1, pending = 1`;
    await postern.d1('DB', `UPDATE webhooks SET ${change} WHERE id = '${cold.webhook.id}'`);
    const callCold = () => send(`${postern.url}/api/in/${token}`);
    await known.deliver();
    await postern.fault('DB', 'fail');
    await postern.fault('LOG', 'fail');
    expect((await known.send()).status).toBe(200);
    await pass(postern, 6 * SECOND);
    expect(known.receiver.requests).toHaveLength(4);

    const refused = await callCold();
    expect([refused.status, refused.body.error.code, refused.headers.get('retry-after')]).toEqual([
      503,
      'unavailable',
      '5',
    ]);
    await postern.heal();
    expect((await cold.outcome((await callCold()).eventId)).status).toBe('delivered');
  });

  test('a call does not read the settings database', async () => {
    const { deliver, send: post } = await relay(postern);
    await deliver();
    const before = await postern.calls('DB');
    await times(20, () => post());
    await postern.idle();
    expect(await postern.calls('DB')).toBe(before);
  });

  test('cron finishes a change that did not reach its ledger', async () => {
    const { webhook, deliver, send: post } = await relay(postern);
    await deliver();
    await postern.fault('LEDGER', 'fail', { method: 'configure' });
    expect((await postern.api('PATCH', `/webhooks/${webhook.id}`, { enabled: false })).status).toBe(503);
    await postern.heal();
    expect((await post()).status).toBe(200);
    await postern.cron();
    expect((await post()).body.error.code).toBe('webhook_disabled');
    expect(await postern.d1('DB', 'SELECT pending FROM webhooks')).toEqual([{ pending: 0 }]);
  });
});

describe('R2', () => {
  const large = randomBytes(400 * 1024);

  test('a body that cannot be written is refused, and its repeat is no duplicate', async () => {
    const { send: post, deliver, events } = await relay(postern);
    await postern.fault('BODIES', 'fail', { times: 1 });
    expect((await post(large, { 'idempotency-key': 'k' })).status).toBe(503);
    expect(await events()).toEqual([]);
    expect((await deliver(large, { 'idempotency-key': 'k' })).status).toBe('delivered');
  });

  test('a body that cannot be read costs no retry, and says why it waits', async () => {
    const { deliver, receiver, event } = await relay(postern, { destination: { retry: { maxRetries: 0 } } });
    await postern.fault('BODIES', 'fail', { method: 'get' });
    const { id } = await deliver(large);
    await pass(postern, 5 * MINUTE, MINUTE);
    expect((await event(id)).deliveries).toMatchObject([
      { status: 'pending', attempts: [], reason: expect.stringContaining('storage') },
    ]);
    await postern.heal();
    await pass(postern, 10 * MINUTE);
    expect(receiver.requests[0].body.equals(large)).toBe(true);
    expect((await event(id)).status).toBe('delivered');
  });

  test('an orphan is swept, and a body whose accept committed unseen is not', async () => {
    const { send: post, receiver } = await relay(postern);
    await postern.fault('LEDGER', 'fail', { method: 'accept', times: 1 });
    await postern.fault('LEDGER', 'fail-after-commit', { method: 'accept', times: 1 });
    expect([(await post(large)).status, (await post(large)).status]).toEqual([503, 503]);
    expect(await postern.objects()).toHaveLength(2);
    await pass(postern, 3 * DAY, DAY);
    await pass(postern, SECOND);
    expect(await postern.objects()).toHaveLength(1);
    expect(receiver.requests.map(({ body }) => body.equals(large))).toEqual([true]);
  });
});

describe('the ledger', () => {
  test('an accept that is reset after its commit makes one event, even without an id', async () => {
    const { send: post, receiver, events } = await relay(postern);
    await postern.fault('LEDGER', 'fail-after-commit', { method: 'accept', times: 1, retryable: true });
    const { body } = await post();
    await pass(postern, 30 * SECOND);
    expect(body.status).toBe('accepted');
    expect(await events()).toMatchObject([{ id: body.eventId, status: 'delivered' }]);
    expect(receiver.requests).toHaveLength(1);
  });

  test('a lost settle is an attempt of unknown result, which spends no retry and spares the circuit', async () => {
    const { deliver, receiver, delivery, state } = await relay(postern, { destination: { retry: { maxRetries: 0 } } });
    await postern.fault('LEDGER', 'fail', { method: 'settle', times: 2 });
    const { id } = await deliver();
    await pass(postern, 30 * SECOND);
    expect((await state()).failuresInARow).toBe(0);
    await pass(postern, 30 * SECOND);
    const unknown = { statusCode: null, error: expect.stringContaining('result unknown') };
    expect(await delivery(id)).toMatchObject({
      status: 'delivered',
      attempts: [unknown, unknown, { number: 3, statusCode: 200 }],
    });
    expect(new Set(receiver.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
  });

  test('a delivery that is given up as its lease expires is counted before the ledger can hibernate', async () => {
    const { deliver, send: post, state, events } = await relay(postern);
    await postern.fault('LEDGER', 'fail', { method: 'settle', times: 1 });
    await deliver();
    // Listing the event gives its job a row.
    await events();
    await postern.ledgerSql(`UPDATE jobs SET progress = json_set(progress, '$.lostLeases', 1000)`);
    await postern.restart();
    // With another event to log, one alarm does all that is due, and no second one follows soon.
    await post();
    await pass(postern, 30 * SECOND);
    await pass(postern, SECOND);
    await postern.restart();
    expect([(await state()).deadLetters, (await postern.get('/stats')).total.deadLettered]).toEqual([1, 1]);
  });

  test('a late settle is recorded and cannot undo a newer result', async () => {
    const { send: post, receiver, delivery, outcome, state } = await relay(postern, { answer: failsFirstAttempts });
    await postern.fault('LEDGER', 'hang', { method: 'settle', times: 1 });
    const { eventId } = await post();
    await receiver.waitFor(1);
    await postern.advance(30 * SECOND);
    await outcome(eventId);
    await postern.heal();
    await pass(postern, MINUTE);
    expect(await delivery(eventId)).toMatchObject({
      status: 'delivered',
      attempts: [{ statusCode: 500 }, { statusCode: 200 }],
    });
    expect([receiver.requests.length, (await state()).failuresInARow]).toEqual([2, 0]);
  });

  test('filling up, it sends new bodies to R2; nearly full, it answers 503 and still settles', async () => {
    const { deliver, send: post, event } = await relay(postern, { answer: failsFirstAttempts });
    await postern.setLedgerSize(8.5e9);
    await deliver();
    const { id } = await deliver();
    expect(await postern.objects()).toHaveLength(1);
    await postern.setLedgerSize(9.6e9);
    expect((await post()).body.error).toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('storage is full'),
    });
    await pass(postern, 6 * SECOND);
    expect((await event(id)).status).toBe('delivered');
  });

  test('a restart under traffic never answers 404, and loses nothing that it accepted', async () => {
    const { webhook, receiver } = await relay(postern);
    const answers = [];
    let running = true;
    const traffic = times(4, async () => {
      while (running) answers.push(await send(webhook.url).catch(() => sleep(10)));
    });
    await receiver.waitFor(20);
    await postern.restart();
    await receiver.waitFor(receiver.requests.length + 20);
    running = false;
    await traffic;
    await pass(postern, 30 * SECOND);
    const answered = answers.filter(Boolean);
    expect(answered.filter(({ status }) => status !== 200 && status !== 503)).toEqual([]);
    const arrived = new Set(ids(receiver.requests));
    expect(answered.filter(({ eventId }) => eventId && !arrived.has(eventId))).toEqual([]);
  });

  test('an idle ledger leaves the log alone', async () => {
    const { deliver } = await relay(postern);
    await deliver({ id: 1 });
    await pass(postern, MINUTE, 20 * SECOND);
    const before = await postern.calls('LOG');
    await pass(postern, 60 * MINUTE, 10 * MINUTE);
    expect([await postern.calls('LOG'), await postern.ledgerSql('SELECT * FROM jobs')]).toEqual([before, []]);
  });
});
