import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { payloadLimits } from '../../core/limits.ts';
import { usePostern } from '../support/index.ts';
import { pass, relay, SECOND } from '../support/scenario.ts';

const postern = usePostern();

const GZIP = { 'content-type': 'application/json', 'content-encoding': 'gzip' };
const packed = (bytes: number) => [gzipSync('{"id":1,"type":"order.paid"}'.padEnd(bytes)), GZIP];
const most = payloadLimits.shallowUnpackedBytes;

test.each([
  [most, 'order.paid'],
  [most + 1, null],
])('a webhook that reads nothing relays %i packed bytes, and finds the type %s', async (bytes, type) => {
  const { deliver, receiver } = await relay(postern);
  const [body, headers] = packed(bytes);
  expect(await deliver(body, headers)).toMatchObject({ status: 'delivered', type });
  expect(Buffer.from(receiver.requests[0].body)).toEqual(body);
});

test.each([
  ['a filter', { destination: { filter: { eventTypes: ['order.*'] } } }],
  ['a transform', { destination: { transform: '{"type":"{{meta.type}}"}' } }],
  ['a header', { destination: { headers: { 'x-type': '{{meta.type}}' } } }],
  ['a dedup key', { webhook: { dedup: { key: '{{payload.id}}' } } }],
])('%s gets the whole body unpacked', async (_name, settings) => {
  const { deliver } = await relay(postern, settings);
  expect(await deliver(...packed(8 * most))).toMatchObject({ status: 'delivered', type: 'order.paid', senderId: '1' });
});

test('the rate limit turns a packed body away unread, and counts each call once', async () => {
  const { send, webhook } = await relay(postern, { webhook: { rateLimitPerMinute: 2 } });
  const call = async (key) => (await send(packed(100)[0], { ...GZIP, 'idempotency-key': key })).status;
  // Had the last call been read, it would have been known for a repeat.
  expect([await call('a'), await call('a'), await call('b'), await call('c'), await call('a')]).toEqual([
    200, 200, 200, 429, 429,
  ]);
  await pass(postern, 2 * SECOND, SECOND);
  expect((await postern.get(`/stats?webhookId=${webhook.id}`)).total).toMatchObject({ accepted: 2, rateLimited: 2 });
});
