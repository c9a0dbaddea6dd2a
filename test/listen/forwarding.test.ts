import { randomBytes } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import twilio from 'twilio';
import { expect, test } from 'vitest';
import { standardSignature } from '../../core/delivery/signing.ts';
import { closedPortUrl, usePostern } from '../support/index.ts';
import { githubHeaders, HOUR, relay, send } from '../support/scenario.ts';
import { eventIdsOf, listen, repliesTo, spawnListen } from './command.ts';

const postern = usePostern();
const SECRET = 'whsec_made-up-provider-secret';

test('the handler gets the bytes and headers that a raw destination gets, and its reply is shown and kept', async () => {
  const real = await relay(postern, { webhook: { name: 'same' } });
  const listener = await listen(postern, 'same', { answer: { status: 202, body: 'thanks \x1b[2J' } });
  const body = Buffer.from([0xef, 0xbb, 0xbf, 0x0a, 0x00, 0xff, 0x0d, 0x0a]);
  const city = Buffer.from('Zürich 東京').toString('latin1');
  const event = await real.deliver(body, { 'content-type': 'text/x-odd', 'x-city': city, cookie: 'a=b' });

  const [got] = await listener.handler.waitFor(1);
  const OF_ONE_REQUEST = /^(webhook-|host$|connection$|accept-encoding$|cf-)/;
  const comparable = ({ headers }) =>
    Object.entries(headers)
      .filter(([name]) => !OF_ONE_REQUEST.test(name))
      .toSorted(([a], [b]) => a.localeCompare(b));
  expect(got).toMatchObject({ method: 'POST', url: '/hooks', body, headers: { 'x-city': city } });
  expect(comparable(got)).toEqual(comparable(real.receiver.requests[0]));

  await listener.says(new RegExp(`202  ${event.id}.*\n +thanks \\\\u001b`));
  expect(await repliesTo(postern, event.id)).toMatchObject([
    { statusCode: 202, error: null, responseBody: 'thanks \x1b[2J', forwardUrl: `${listener.handler.url}/hooks` },
  ]);
  expect(await listener.stop()).toBe(0);

  const again = spawnListen(postern, { args: ['same', '--print-secret'] });
  expect(await again.exited).toBe(0);
  expect(again.out).toBe(`${listener.secret}\n`);
  expect(listener.secret).not.toBe(real.destination.signingSecret);
});

test('the provider signs afresh, but only for a key that could add a destination and replay to it', async () => {
  const webhook = await postern.post('/webhooks', {
    name: 'pay',
    verification: { provider: 'stripe', secret: SECRET },
  });
  const payload = '{"id":"evt_made_up","type":"invoice.paid"}';
  const timestamp = Math.floor(postern.now() / 1000) - 200;
  const original = Stripe.webhooks.generateTestHeaderString({ payload, secret: SECRET, timestamp });
  const { eventId } = await send(webhook.url, payload, { 'stripe-signature': original });

  const { key } = await postern.post('/api-keys', { name: 'reader', scopes: ['events:read'] });
  const args = ['--since', eventId];
  const [full, reader] = await Promise.all([
    listen(postern, 'pay', { args }),
    listen(postern, webhook.id, { args, key }),
  ]);
  const [fresh] = await full.handler.waitFor(1);
  expect(Stripe.webhooks.constructEvent(fresh.body, fresh.headers['stripe-signature'], SECRET, 100).id).toBe(
    'evt_made_up',
  );
  expect(new Webhook(full.secret).verify(fresh.text, fresh.headers)).toEqual(JSON.parse(payload));

  const [plain] = await reader.handler.waitFor(1);
  expect(plain.headers['stripe-signature']).toBe(original);
  expect(new Webhook(reader.secret).verify(plain.text, plain.headers)).toEqual(JSON.parse(payload));
  expect(reader.secret).not.toBe(full.secret);
  await reader.says('lacks webhooks:write or events:write');
});

test("a provider that signs the URL signs the handler's", async () => {
  const webhook = await postern.post('/webhooks', {
    name: 'sms',
    verification: { provider: 'twilio', secret: SECRET },
  });
  const listener = await listen(postern, 'sms');
  const body = '{"to":"+15550100"}';
  const url = `${webhook.url}?bodySHA256=${twilio.getExpectedBodyHash(body)}`;
  const signature = twilio.getExpectedTwilioSignature(SECRET, url, {});
  await send(url, body, { 'content-type': 'application/json', 'x-twilio-signature': signature });

  const [got] = await listener.handler.waitFor(1);
  const { 'x-twilio-signature': fresh } = got.headers;
  expect(twilio.validateRequestWithBody(SECRET, fresh, listener.handler.url + got.url, got.text)).toBe(true);
});

test('unverified calls and repeats are not forwarded until they are released, and then once', async () => {
  const verification = { provider: 'github', secret: 'the wrong one' };
  const webhook = await postern.post('/webhooks', { name: 'held', verification });
  const listener = await listen(postern, 'held');
  const push = async (secret, body, id?) => send(webhook.url, body, await githubHeaders(secret, body, id));

  await push(SECRET, '"early"');
  await push('a forger', '"forged"');
  await postern.patch(`/webhooks/${webhook.id}`, { verification: { secret: SECRET } });
  await push(SECRET, '"first"', 'one');
  await push(SECRET, '"first"', 'one');
  await push(SECRET, '"second"');
  await listener.handler.waitFor(2);

  await postern.post(`/webhooks/${webhook.id}/verify-again`, { release: true });
  await listener.handler.waitFor(3);
  const repeats = await postern.get(`/webhooks/${webhook.id}/calls?outcome=deduplicated`);
  await postern.post(`/calls/${repeats.data[0].id}/run`);
  await listener.handler.waitFor(4);
  await push(SECRET, '"last"');

  const late = await listen(postern, 'held', { args: ['--since', '1h'] });
  for (const { handler } of [listener, late]) {
    const bodies = (await handler.waitFor(5)).map(({ text }) => JSON.parse(text));
    expect(bodies).toEqual(['first', 'second', 'early', 'first', 'last']);
  }
});

test("--as applies the filter and the transform, and gives away none of the destination's secrets", async () => {
  const real = await relay(postern, {
    webhook: { name: 'shaped' },
    destination: {
      name: 'billing',
      filter: { conditions: [{ path: 'payload.total', op: 'gte', value: 100 }] },
      transform: '{"sum": {{ payload.total }} }',
      headers: { 'x-partner': 'private-header' },
      auth: { type: 'basic', username: 'user', password: 'private-password' },
      signatureHeader: 'X-Sig',
    },
  });
  const listener = await listen(postern, 'shaped', { args: ['--as', 'billing', '--json'] });
  const small = await real.deliver({ total: 5 });
  const large = await real.deliver({ total: 250 });

  const [got] = await listener.handler.waitFor(1);
  const [delivered] = real.receiver.requests;
  expect(got.text).toBe(delivered.text);
  expect(new Webhook(listener.secret).verify(got.text, got.headers)).toEqual({ sum: 250 });
  expect(() => new Webhook(real.destination.signingSecret).verify(got.text, got.headers)).toThrow();
  expect(Object.keys(delivered.headers)).toEqual(expect.arrayContaining(['x-partner', 'authorization']));
  expect(Object.keys(got.headers).filter((name) => /^(x-|authorization)/.test(name))).toEqual(['x-sig']);
  expect(got.headers['x-sig']).not.toBe(delivered.headers['x-sig']);

  await listener.says('"forwarded"');
  expect(
    listener.out
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { kind: 'ready', destination: 'billing' },
    { kind: 'skipped', cause: 'filtered', event: { id: small.id }, reason: expect.stringContaining('payload.total') },
    { kind: 'forwarded', statusCode: 200, event: { id: large.id } },
  ]);

  await postern.delete(`/destinations/${real.destination.id}`);
  await real.send({ total: 300 });
  expect(await listener.exited).toBe(3);
  expect(listener.err).toContain('Stopped listening. There is no such destination.');
  expect(listener.handler.requests).toHaveLength(1);
});

test('a body of 25 MiB reaches two listeners, whole and signed', async () => {
  const body = randomBytes(25 * 1024 * 1024);
  const webhook = await postern.post('/webhooks', { name: 'large', maxBodyBytes: body.length });
  const listeners = await Promise.all([listen(postern, 'large'), listen(postern, 'large')]);
  await send(webhook.url, body);
  for (const { handler, secret } of listeners) {
    const [{ headers, body: got }] = await handler.waitFor(1);
    expect(got.equals(body)).toBe(true);
    const signature = await standardSignature(secret, headers['webhook-id'], headers['webhook-timestamp'], body);
    expect(headers['webhook-signature']).toBe(signature);
  }
});

test('a handler that is down, slow or endless is reported, and the real destination knows nothing of it', async () => {
  const real = await relay(postern, { webhook: { name: 'broken' } });
  const down = spawnListen(postern, { args: ['broken', '--forward', await closedPortUrl()] });
  const answer = (_, index) => ['hang', 'endless', 'reset'][index];
  const odd = await listen(postern, 'broken', { answer, args: ['--timeout', '1'] });
  await down.says('Ready');
  const ids = [];
  for (const n of [1, 2, 3]) ids.push((await real.deliver({ n })).id);

  await down.says('Is the handler running?');
  await down.says(`--since ${ids[0]}`);
  await odd.says(/no answer in 1 s[^]*200[^]*closed the connection without answering/);
  expect(eventIdsOf(odd.handler.requests)).toEqual(ids);
  const replies = await repliesTo(postern, ids[1], 2);
  expect(replies.map(({ responseBody }) => responseBody)).toEqual(expect.arrayContaining([null, 'x'.repeat(4096)]));

  expect(await real.event(ids[0])).toMatchObject({
    status: 'delivered',
    deliveries: [{ attempts: [{ statusCode: 200 }] }],
  });
  expect(await real.state()).toMatchObject({ health: 'healthy', circuitState: 'closed' });
  expect(real.receiver.requests).toHaveLength(3);
});

test('it starts from now, or from the time or the event that --since names, in any workspace', async () => {
  const workspace = await postern.post('/workspaces', { name: 'staging' });
  const webhook = await postern.post('/webhooks', { name: 'since', workspaceId: workspace.id });
  const ids = [(await send(webhook.url, { n: 0 })).eventId];
  await postern.advance(HOUR);
  const time = new Date(postern.now() - HOUR / 2).toISOString();
  for (const n of [1, 2]) ids.push((await send(webhook.url, { n })).eventId);

  const start = (...args) => listen(postern, 'since', { args: ['--workspace', 'staging', ...args] });
  const listeners = await Promise.all([start('--since', time), start('--since', ids[2]), start()]);
  ids.push((await send(webhook.url, { n: 3 })).eventId);
  for (const [index, { handler }] of listeners.entries()) {
    expect(eventIdsOf(await handler.waitFor(3 - index))).toEqual(ids.slice(index + 1));
  }
});
