import { expect, test } from 'vitest';
import { usePostern } from '../support/index.ts';
import { DAY, download, githubHeaders, MINUTE, pass, relay, times } from '../support/scenario.ts';

const postern = usePostern();

/** `a` for accepted and `d` for deduplicated, one letter for each call. */
async function outcomes(send, calls) {
  let letters = '';
  for (const call of calls) letters += (await send(...call)).body.status[0];
  return letters;
}

test('50 copies at once make one event and 50 successes', async () => {
  const { send, receiver } = await relay(postern);
  const answers = await times(50, () => send({ n: 1 }, { 'idempotency-key': 'k' }));
  await postern.idle();
  expect(new Set(answers.map(({ status, eventId }) => `${status} ${eventId}`)).size).toBe(1);
  expect(answers.filter(({ body }) => body.status === 'accepted')).toHaveLength(1);
  expect(receiver.requests).toHaveLength(1);
});

test("the provider's id goes first, with verification off too, and belongs to one webhook", async () => {
  const call = async (delivery, key) => [
    '{}',
    { ...(await githubHeaders('any', '{}', delivery)), 'idempotency-key': key },
  ];
  const calls = [await call('d1', 'k1'), await call('d1', 'k2'), await call('d2', 'k1')];
  for (const { send } of await times(2, () => relay(postern))) expect(await outcomes(send, calls)).toBe('ada');
});

test("a body's id marks a repeat only if the event equals the last one under it", async () => {
  const { send } = await relay(postern);
  const [open, closed] = [[{ id: 7, state: 'open' }], [{ id: 7, state: 'closed' }]];
  expect(await outcomes(send, [open, open, closed, open, open])).toBe('adaad');
  const huge = ['7615917337495251231', '7615917337495251232'].map((id) => [`{"id":${id}}`]);
  expect(await outcomes(send, [...huge, ...huge])).toBe('aadd');
});

test('without an id nothing is a repeat', async () => {
  const { send } = await relay(postern);
  expect(
    await outcomes(send, [[{ a: 1 }], [{ a: 1 }], [{ id: null }], [{ id: null }], [{ id: '' }], [{ id: '' }]]),
  ).toBe('aaaaaa');
});

test("a webhook's own key replaces the rule, and an empty or failed one is no id", async () => {
  const { send } = await relay(postern, { webhook: { dedup: { key: 'order-{{payload.order.number}}' } } });
  const calls = [
    [{ order: { number: 1 }, at: 1 }],
    [{ order: { number: 1 }, at: 2 }],
    [{ id: 1 }],
    [{ id: 1 }],
    ['{broken'],
    ['{broken'],
  ];
  expect(await outcomes(send, calls)).toBe('adaaaa');
});

test.each([
  ['5 minutes in general', {}, { 'idempotency-key': 'k' }, 5 * MINUTE],
  ["the provider's retry horizon", {}, { 'stripe-signature': 't=1,v1=00' }, 3 * DAY],
  ['what is set', { dedup: { windowSeconds: 600 } }, { 'idempotency-key': 'k' }, 10 * MINUTE],
])('the window is %s', async (_name, webhook, headers, windowMs) => {
  const { send } = await relay(postern, { webhook });
  const repeat = async () => (await send({ id: 'evt_1', object: 'event' }, headers)).body.status;
  await repeat();
  await pass(postern, windowMs - MINUTE);
  expect(await repeat()).toBe('deduplicated');
  await pass(postern, MINUTE);
  expect(await repeat()).toBe('accepted');
});

test('a dropped repeat shows in the history, and can be run anyway, once', async () => {
  const { send, calls, receiver } = await relay(postern);
  const { eventId } = await send({ n: 1 }, { 'idempotency-key': 'k' });
  await send({ n: 2 }, { 'idempotency-key': 'k' });
  const [repeat] = await calls('outcome=deduplicated');
  expect(repeat).toMatchObject({
    repeatOfEventId: eventId,
    eventId: null,
    reply: { status: 200, body: expect.stringContaining('deduplicated') },
  });
  expect(String((await download(postern, `/calls/${repeat.id}/body`)).bytes)).toBe('{"n":2}');

  const event = await postern.post(`/calls/${repeat.id}/run`);
  expect((await receiver.waitFor(2))[1]).toMatchObject({ text: '{"n":2}', headers: { 'postern-event-id': event.id } });
  expect((await postern.api('POST', `/calls/${repeat.id}/run`)).status).toBe(409);
  expect((await send({ n: 3 }, { 'idempotency-key': 'k' })).eventId).toBe(eventId);
});

test('a form that holds only an id is a ping, and never a repeat', async () => {
  const { send, events } = await relay(postern);
  const form = (body, headers = {}) => [body, { 'content-type': 'application/x-www-form-urlencoded', ...headers }];
  const [ping, full] = [form('id=tr_abc123'), form('id=tr_abc123&status=paid')];
  const keyed = form('id=tr_abc123', { 'idempotency-key': 'k' });
  expect(await outcomes(send, [ping, ping, full, full, keyed, keyed])).toBe('aaadad');
  expect((await events()).at(-1).senderId).toBe('tr_abc123');
});

test('with dedup off, every call is an event', async () => {
  const { send, webhook } = await relay(postern, { webhook: { dedup: { enabled: false, key: '{{payload.order}}' } } });
  const call = [{ order: 1 }, { 'idempotency-key': 'k' }];
  expect(await outcomes(send, [call, call])).toBe('aa');
  await postern.patch(`/webhooks/${webhook.id}`, { dedup: { enabled: true } });
  expect(await outcomes(send, [call, call])).toBe('ad');
});
