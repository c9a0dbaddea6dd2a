// What a ledger counts. Where the way to a limit is long, its rows are brought to the edge and it is started again.
import { describe, expect, test } from 'vitest';
import { callBudgets, runLimits, runnerLimits, searchLimits, storageLimits } from '../../core/limits.ts';
import { LEASE_MARGIN_MS } from '../../durable-objects/protocol.ts';
import { adding, inLine, node, NO_RETRIES, post, withFlow } from '../flows/build.ts';
import { startPostern, startReceiver, until } from '../support/index.ts';
import { MINUTE, NO_OUTAGE_HANDLING, pass, relay, SECOND, send as sendTo, times } from '../support/scenario.ts';

const never = () => new Promise(() => {});

describe.each([
  ['unsigned', { verification: { provider: 'github', secret: 'made-up' } }],
  ['repeat', {}],
  ['other', { enabled: false }],
])('kept calls under the %s budget', (budget, webhook) => {
  async function withOneKept() {
    const postern = await startPostern();
    const { send } = await relay(postern, { webhook });
    const keep = async () => {
      await send({}, { 'idempotency-key': 'one' });
      return postern.ledgerSql(`SELECT seq, weight FROM arrivals WHERE budget = '${budget}' ORDER BY seq`);
    };
    const rewrite = async (sql: string) => {
      await postern.idle();
      await postern.ledgerSql(sql);
      await postern.restart();
    };
    const [first] = await until(async () => keep().then((kept) => kept.length > 0 && kept));
    return { first, keep, rewrite };
  }

  test('stop at their number', async () => {
    const { calls } = callBudgets[budget];
    const { first, keep, rewrite } = await withOneKept();
    await rewrite(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${calls - 2})
      INSERT INTO arrivals (seq, source, isEvent, budget, weight, requestId, query, headers)
      SELECT ${first.seq} - i, 'call', 0, '${budget}', 1, i, '', '{}' FROM n`);
    const [full, past] = [await keep(), await keep()];
    expect([full.length, past.slice(0, -1)]).toEqual([calls, full.slice(1)]);
  });

  test.each([
    [0, true],
    [1, false],
  ])('%i bytes past their size, the oldest stays: %s', async (more, stays) => {
    const { first, keep, rewrite } = await withOneKept();
    const weight = callBudgets[budget].bytes - first.weight + more;
    await rewrite(`UPDATE arrivals SET weight = ${weight} WHERE seq = ${first.seq}`);
    expect((await keep()).map((call) => call.weight)).toEqual(stays ? [weight, first.weight] : [first.weight]);
  });
});

test.each([
  [runnerLimits.lostAttempts - 1, 'pending'],
  [runnerLimits.lostAttempts, 'failed'],
])('after %i attempts of unknown result, a delivery and a run are %s', async (lost, status) => {
  const postern = await startPostern();
  const { send, delivery, receiver, events } = await relay(postern, { answer: never });
  const flow = await withFlow(postern, inLine(post('Tell', receiver.url)));
  const [relayed, flowing] = [await send(), await flow.send()];
  await receiver.waitFor(2);
  // Listing the event gives its job a row.
  await events();
  await postern.ledgerSql(`UPDATE jobs SET progress = json_set(progress, '$.lostLeases', ${lost - 1})`);
  await postern.restart();
  await pass(postern, 5 * MINUTE);
  expect([(await delivery(relayed.eventId)).status, (await flow.runOf(flowing.eventId)).status]).toEqual([
    status,
    status,
  ]);
});

test('one run more than may take steps at once waits its turn', async () => {
  const { runsAtOnce } = runnerLimits;
  const postern = await startPostern();
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  const receiver = await startReceiver(() => opened);
  const { send } = await withFlow(postern, inLine(node('Tell', 'http', { url: receiver.url, timeoutSeconds: 20 })));
  await times(runsAtOnce + 1, () => send());
  await receiver.waitFor(runsAtOnce);
  expect(await postern.ledgerSql('SELECT state, count(*) AS runs FROM jobs GROUP BY state ORDER BY state')).toEqual([
    { state: 'leased', runs: runsAtOnce },
    { state: 'waiting', runs: 1 },
  ]);
  open(200);
  await receiver.waitFor(runsAtOnce + 1);
});

test('an attempt that could outlast the time after the answer is left to the queue', async () => {
  const postern = await startPostern();
  await postern.fault('QUEUE', 'hold');
  const attemptsWith = async (more: number) => {
    const timeoutSeconds = runnerLimits.afterReplySeconds - LEASE_MARGIN_MS / SECOND + more;
    const { deliver, receiver } = await relay(postern, { destination: { timeoutSeconds } });
    await deliver();
    return receiver.requests;
  };
  const [fitting, longer] = [await attemptsWith(0), await attemptsWith(1)];
  expect([fitting.length, longer.length]).toEqual([1, 0]);
  await postern.heal();
  await postern.idle();
  expect(longer).toHaveLength(1);
});

test('one destination more than a call has connections for waits its turn', async () => {
  const { connections } = runnerLimits;
  const postern = await startPostern();
  await postern.fault('QUEUE', 'hold');
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  const receiver = await startReceiver(() => opened);
  const destinations = Array.from({ length: connections + 1 }, () => ({ url: receiver.url }));
  await sendTo((await postern.post('/webhooks', { name: 'orders', destinations })).url);
  await receiver.waitFor(connections);
  expect(await postern.ledgerSql("SELECT count(*) AS jobs FROM jobs WHERE state = 'waiting'")).toEqual([{ jobs: 1 }]);
  open(200);
  await postern.heal();
  await receiver.waitFor(connections + 1);
});

test('a run stops once its coming steps are too large', async () => {
  const postern = await startPostern();
  const sizes: number[] = [];
  const first = await startReceiver();
  // The size is checked, and the run saved, between the two requests.
  const second = await startReceiver(async () => {
    const [{ state }] = await postern.ledgerSql('SELECT state FROM runs ORDER BY seq DESC LIMIT 1');
    const { agenda, failed } = JSON.parse(state);
    sizes.push(JSON.stringify([agenda, failed]).length);
    return 200;
  });
  const wait = (name: string, seconds: number) => node(name, 'delay', { seconds });
  const line = inLine(wait('Short', 60), post('First', first.url), post('Second', second.url));
  const { run, runOf } = await withFlow(postern, adding(line, 'webhook', wait('Long', 3600)));
  const statusWith = async (padding: number) => {
    const { eventId } = await run();
    await postern.ledgerSql(`UPDATE runs SET state = json_set(state,
      (SELECT fullkey FROM json_each(state, '$.agenda') WHERE value ->> 'kind' = 'pause') || '.padding',
      substr(hex(zeroblob(${padding})), 1, ${padding})) WHERE seq = (SELECT max(seq) FROM runs)`);
    await pass(postern, 2 * MINUTE);
    return (await runOf(eventId)).status;
  };
  await statusWith(0);
  const room = runLimits.waitingBytes - sizes[0];
  expect([await statusWith(room), await statusWith(room + 1)]).toEqual(['pending', 'failed']);
  expect(sizes.slice(1)).toEqual([runLimits.waitingBytes]);
});

test('an event shows its newest deliveries', async () => {
  const postern = await startPostern();
  const { deliver, event } = await relay(postern, { destination: { paused: true } });
  const { id, deliveries } = await deliver();
  const replay = () => postern.post(`/events/${id}/replay`, {});
  const shown = async () => (await event(id)).deliveries.map((delivery) => delivery.id);
  await times(searchLimits.deliveriesShown - 1, replay);
  const full = await shown();
  await replay();
  expect([full.length, full[0]]).toEqual([searchLimits.deliveriesShown, deliveries[0].id]);
  expect((await shown()).slice(0, -1)).toEqual(full.slice(1));
});

test('a delivery shows its newest attempts', async () => {
  const postern = await startPostern();
  const { deliver, delivery } = await relay(postern, {
    answer: 500,
    destination: { ...NO_RETRIES, ...NO_OUTAGE_HANDLING },
  });
  const { id, deliveries } = await deliver();
  const retry = async () => {
    await postern.post(`/deliveries/${deliveries[0].id}/redeliver`, {});
    await postern.idle();
  };
  const shown = async () => (await delivery(id)).attempts.map(({ number }) => number);
  const from = (first: number) => Array.from({ length: searchLimits.attemptsShown }, (_, index) => first + index);
  for (let made = 1; made < searchLimits.attemptsShown; made++) await retry();
  expect(await shown()).toEqual(from(1));
  await retry();
  expect(await shown()).toEqual(from(2));
});

test('a ledger that fills sends bodies to R2, and then refuses calls, at the very byte', async () => {
  const { ledgerFillingBytes, ledgerFullBytes } = storageLimits;
  const postern = await startPostern();
  const { send } = await relay(postern);
  const sendAt = async (bytes: number) => {
    await postern.setLedgerSize(bytes);
    // The Worker learns of the size from the ledger's answer to a call.
    await send();
    return (await send()).status;
  };
  const accepted = await sendAt(ledgerFillingBytes - 1);
  expect(await postern.objects()).toHaveLength(0);
  await sendAt(ledgerFillingBytes);
  expect(await postern.objects()).toHaveLength(1);
  expect([await sendAt(ledgerFullBytes - 1), await sendAt(ledgerFullBytes)]).toEqual([accepted, 503]);
});
