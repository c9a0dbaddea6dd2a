// workerd has no cache, but marks a request that must bypass Cloudflare's with `Cache-Control: no-cache`.
import { expect, test } from 'vitest';
import { flowOf, node } from '../flows/build.ts';
import { startReceiver, usePostern } from '../support/index.ts';
import { relay } from '../support/scenario.ts';

const postern = usePostern();

test("a GET bypasses Cloudflare's cache", async () => {
  const receiver = await startReceiver();
  await (await flowOf(postern, node('Look', 'http', { method: 'GET', url: `${receiver.url}/stock.csv` }))).run();
  expect(receiver.requests).toMatchObject([{ method: 'GET', headers: { 'cache-control': 'no-cache' } }]);
});

test('a POST is never cached, and gets no such header', async () => {
  const { deliver, receiver } = await relay(postern);
  await deliver();
  expect(receiver.requests[0].headers).not.toHaveProperty('cache-control');
});
