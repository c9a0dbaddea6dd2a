import { expect, test } from 'vitest';
import { startPostern, startReceiver, until } from '../support/index.ts';
import { MINUTE, pass, relay, send } from '../support/scenario.ts';

test('by default every URL field refuses a private address, in the same words', async () => {
  const names = { 'inner.example.com': ['10.0.0.5'] };
  const postern = await startPostern({ env: { POSTERN_PRIVATE_TARGETS: '' }, names });
  const url = 'https://inner.example.com/hook';
  const auth = { type: 'oauth2', tokenUrl: url, clientId: 'a', clientSecret: 'b' };
  const { status, body } = await postern.api('POST', '/webhooks', {
    name: 'orders',
    destinations: [{ url, fallbackUrls: [url], recovery: { healthUrl: url }, auth }],
  });
  const message = 'inner.example.com resolves to a private address; POSTERN_PRIVATE_TARGETS can allow its range';
  expect([status, body.error.fields]).toEqual([
    422,
    ['url', 'fallbackUrls[0]', 'recovery.healthUrl', 'auth.tokenUrl'].map((field) => ({
      path: `destinations[0].${field}`,
      message,
    })),
  ]);

  const webhook = await postern.post('/webhooks', {
    name: 'orders',
    destinations: [{ url: 'https://later.example.com' }],
  });
  for (const bad of ['https://0x7f.1', 'https://localhost', 'http://later.example.com']) {
    expect((await postern.api('PATCH', `/destinations/${webhook.destinations[0].id}`, { url: bad })).status).toBe(422);
  }
});

test('the address is checked again at each attempt', async () => {
  const postern = await startPostern({ names: { 'shop.example.com': ['127.0.0.1'] } });
  const receiver = await startReceiver();
  const literal = await postern.post('/webhooks', { name: 'a', destinations: [{ url: receiver.url }] });
  const named = await postern.post('/webhooks', { name: 'b', destinations: [{ url: 'https://shop.example.com' }] });
  await postern.restart({ env: { POSTERN_PRIVATE_TARGETS: '' } });

  const errors = [];
  for (const { url } of [literal, named]) {
    const { eventId } = await send(url);
    await postern.idle();
    errors.push((await postern.get(`/events/${eventId}`)).deliveries[0].attempts[0].error);
  }
  expect(errors).toEqual([
    expect.stringMatching(/^not sent: 127\.0\.0\.1 is a private address/),
    expect.stringMatching(/^not sent: shop\.example\.com resolves to a private address/),
  ]);
  expect(receiver.requests).toEqual([]);
  expect((await postern.api('PATCH', `/destinations/${literal.destinations[0].id}`, { paused: true })).status).toBe(
    200,
  );
});

test('a delivery that loops back is cut after five hops', async () => {
  const postern = await startPostern();
  const { webhook, change, events, send: post } = await relay(postern);
  await change({ url: webhook.url, transform: '{"fresh": {{meta.eventId}}}' });
  await post();
  await until(async () => (await events('status=failed')).length > 0);
  await pass(postern, 10 * MINUTE, MINUTE);
  const all = await events();
  expect(all.map(({ status }) => status)).toEqual(['failed', ...Array(5).fill('delivered')]);
  expect(all[0].reason).toContain('loop');
});
