// A replay or a bulk job says what it sent, what it did not, and why.
import { expect, test } from 'vitest';
import { inLine, NO_RETRIES, post, withFlow } from '../flows/build.ts';
import { startPostern, startReceiver, until, usePostern } from '../support/index.ts';
import { NO_OUTAGE_HANDLING, pass, relay, SECOND, times } from '../support/scenario.ts';

const postern = usePostern();

const reasons = ({ leftOut }) => Object.fromEntries(leftOut.map(({ reason, count }) => [reason, count]));

async function bulk(request, on = postern) {
  const { id } = await on.post('/bulk-jobs', request);
  await on.idle();
  const job = await on.get(`/bulk-jobs/${id}`);
  return { applied: job.applied, passedOver: job.passedOver, ...reasons(job) };
}

const replay = (webhook, more = {}) => bulk({ action: 'replay', filter: { webhookId: webhook.id }, ...more });
const problems = async (request) => (await postern.api('POST', '/bulk-jobs', request)).body.error?.fields;

test('a replay to a disabled destination is not counted as sent', async () => {
  const { deliver, change, webhook, receiver } = await relay(postern);
  const [{ id }] = await times(3, () => deliver());
  await change({ enabled: false });

  expect(await replay(webhook)).toEqual({ applied: 0, passedOver: 3, destination_disabled: 3 });
  expect(await postern.post(`/events/${id}/replay`)).toMatchObject({
    flowStarted: false,
    leftOut: [{ count: 1, message: '1 delivery left out: the destination is disabled.' }],
  });
  const redeliver = { action: 'redeliver', filter: { webhookId: webhook.id, status: 'delivered' } };
  expect(await bulk(redeliver)).toEqual({ applied: 0, passedOver: 3, destination_disabled: 3 });
  expect(receiver.requests).toHaveLength(3);
});

test('a replay that reaches only some destinations reports the others, over several pages', async () => {
  const { send, webhook, receiver } = await relay(postern, { destination: { filter: { eventTypes: ['paid'] } } });
  await postern.post(`/webhooks/${webhook.id}/destinations`, { url: receiver.url, name: 'off', enabled: false });
  await times(104, (index) => send({ type: index < 2 ? 'paid' : 'other' }));
  await postern.idle();
  expect(await replay(webhook)).toEqual({
    applied: 2,
    passedOver: 102,
    destination_filter: 102,
    destination_disabled: 104,
  });
  expect(receiver.requests).toHaveLength(4);
});

test('a webhook with only a flow, or with nothing, says so', async () => {
  const target = await startReceiver();
  const hook = await withFlow(postern, inLine(post('Call', target.url)));
  const { eventId, webhookId } = await hook.run({ a: 1 });
  const webhook = { id: webhookId };
  expect(await replay(webhook)).toEqual({ applied: 0, passedOver: 1, flow_only: 1 });
  expect(reasons(await postern.post(`/events/${eventId}/replay`))).toEqual({ flow_only: 1 });
  expect(target.requests).toHaveLength(1);
  expect(await replay(webhook, { runFlow: true })).toEqual({ applied: 1, passedOver: 0 });
  expect(target.requests).toHaveLength(2);

  const plain = await relay(postern);
  const { id } = await plain.deliver();
  expect(await postern.post(`/events/${id}/replay`, { runFlow: true })).toMatchObject({ flowStarted: false });
  expect(await replay(plain.webhook, { runFlow: true, destinationIds: [] })).toMatchObject({ applied: 0, no_flow: 1 });
  await postern.delete(`/destinations/${plain.destination.id}`);
  expect(await replay(plain.webhook)).toEqual({ applied: 0, passedOver: 1, no_destination: 1 });
});

test("a replay to chosen destinations leaves other webhooks' events and flows alone", async () => {
  const target = await startReceiver();
  const other = await withFlow(postern, inLine(post('Call', target.url)));
  const { eventId, webhookId } = await other.run({ a: 1 });
  const { deliver, destination, webhook } = await relay(postern);
  const own = await deliver();
  await pass(postern, 10 * SECOND);
  const request = { action: 'replay', filter: {}, destinationIds: [destination.id], runFlow: true };

  expect(await bulk(request)).toEqual({ applied: 1, passedOver: 0 });
  const eventIds = [eventId, own.id, 'evt_unknown'];
  expect(await bulk({ ...request, eventIds })).toEqual({ applied: 1, passedOver: 1, other_webhook: 1, not_matched: 1 });
  expect(await replay(webhook, { eventIds: [eventId] })).toEqual({ applied: 0, passedOver: 0, not_matched: 1 });
  expect(await problems({ ...request, filter: { webhookId } })).toEqual([
    { path: 'destinationIds[0]', message: "is not a destination of the filter's webhook" },
  ]);
  expect(target.requests).toHaveLength(1);
});

test('an empty list or an empty filter value is refused', async () => {
  const paths = async (request) => (await problems(request))?.map(({ path }) => path);
  expect(await paths({ action: 'replay', filter: {}, eventIds: [] })).toEqual(['eventIds']);
  expect(await paths({ action: 'replay', filter: {}, eventIds: null })).toEqual(['eventIds']);
  expect(await paths({ action: 'replay', filter: { id: ' ' } })).toEqual(['filter.id']);
  expect(await paths({ action: 'redeliver', filter: { destinationId: '' } })).toEqual(['filter.destinationId']);
  expect(await paths({ action: 'resume', filter: { correlationId: '' } })).toEqual(['filter.correlationId']);
});

test('what is erased or dismissed while a job runs is reported', async () => {
  const destination = { retry: { maxRetries: 0 }, ...NO_OUTAGE_HANDLING };
  const { deliver, webhook } = await relay(postern, { answer: 500, destination });
  const [erased, dismissed] = await times(3, () => deliver());
  await postern.fault('LEDGER', 'hang', { method: 'actInBulk', times: 1 });
  const before = await postern.calls('LEDGER');
  const { id } = await postern.post('/bulk-jobs', { action: 'redeliver', filter: { webhookId: webhook.id } });
  await until(async () => (await postern.calls('LEDGER')) >= before + 2);
  await postern.delete(`/events/${erased.id}`);
  await postern.post(`/deliveries/${dismissed.deliveries[0].id}/cancel`);
  await postern.heal();
  await postern.idle();
  const job = await postern.get(`/bulk-jobs/${id}`);
  expect([job.applied, reasons(job)]).toEqual([1, { not_found: 1, changed: 1 }]);
});

test("a count's end keeps later events out of the job", async () => {
  const { deliver, webhook } = await relay(postern);
  await deliver();
  const filter = { webhookId: webhook.id };
  const { count, to } = await postern.post('/bulk-jobs/count', { action: 'replay', filter });
  await pass(postern, SECOND);
  await deliver();
  expect([count, (await replay(webhook, { filter: { ...filter, to } })).applied]).toEqual([1, 1]);
});

test('resuming by correlation id keeps to the window', async () => {
  const target = await startReceiver(400);
  const hook = await withFlow(postern, inLine(post('Call', target.url, NO_RETRIES)));
  const { correlationId } = await hook.run({ a: 1 });
  await pass(postern, 10 * SECOND);
  const count = async (more) =>
    (await postern.post('/bulk-jobs/count', { action: 'resume', filter: { correlationId, ...more } })).count;
  expect([await count({}), await count({ from: new Date(postern.now()).toISOString() })]).toEqual([1, 0]);
});

test('old alerts are sent again only on request', async () => {
  const own = await startPostern();
  const alerts = await relay(own, { webhook: { name: 'alerts' } });
  await own.patch('/workspaces/ws_default', { alertWebhookId: alerts.webhook.id });
  const { deliver, receiver } = await relay(own, { answer: 404 });
  await times(3, () => deliver());
  await pass(own, 30 * SECOND, 10 * SECOND);
  receiver.answer(200);
  await pass(own, 600 * SECOND, 60 * SECOND);
  const sent = alerts.receiver.requests.length;
  expect(sent).toBeGreaterThan(0);

  const replayAll = { action: 'replay', filter: {} };
  expect(reasons(await own.post('/bulk-jobs/count', replayAll))).toEqual({ alerts: sent });
  expect(await bulk(replayAll, own)).toEqual({ applied: 3, passedOver: 0, alerts: sent });
  expect(await bulk({ action: 'redeliver', filter: { status: 'delivered' } }, own)).toMatchObject({ alerts: sent });
  expect(alerts.receiver.requests).toHaveLength(sent);
  expect(await bulk({ ...replayAll, include: ['alerts'] }, own)).toEqual({ applied: 3 + sent, passedOver: 0 });
  expect(await bulk({ action: 'replay', filter: { webhookId: alerts.webhook.id } }, own)).toMatchObject({
    applied: sent,
  });
  expect(alerts.receiver.requests).toHaveLength(3 * sent);
});

test('a replay of a whole workspace does not run a linked or chained webhook twice', async () => {
  const own = await startPostern();
  const [linked, chained] = await times(2, () => relay(own, { webhook: { internalCalls: true } }));
  const source = await relay(own, { webhook: { internalCalls: true }, destination: { chainTo: chained.webhook.id } });
  await own.post('/links', { sourceId: source.webhook.id, targetId: linked.webhook.id });
  await source.deliver();
  const received = () => [source, linked, chained].map(({ receiver }) => receiver.requests.length);
  const replayAll = (more) => bulk({ action: 'replay', filter: { to: firstRound }, ...more }, own);
  await pass(own, SECOND);
  const firstRound = new Date(own.now()).toISOString();
  await pass(own, SECOND);

  expect([await replayAll({ runFlow: true }), received()]).toEqual([
    { applied: 1, passedOver: 0, fired: 2 },
    [2, 2, 2],
  ]);
  expect([await replayAll({}), received()]).toEqual([{ applied: 2, passedOver: 0, fired: 1 }, [3, 3, 3]]);
  await replayAll({ runFlow: true, destinationIds: [linked.destination.id] });
  expect(received()).toEqual([3, 4, 3]);
  await replayAll({ runFlow: true, include: ['fired'] });
  expect(received()).toEqual([4, 6, 5]);
});
