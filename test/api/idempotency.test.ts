import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from 'vitest';
import { idempotencyLimits } from '../../core/limits.ts';
import { newKey } from '../accounts/people.ts';
import { asAdmin, runCommand } from '../cli/command.ts';
import { until, usePostern } from '../support/index.ts';
import { endWithTest } from '../support/lifetime.ts';
import { HOUR, relay, SECOND, times } from '../support/scenario.ts';

const postern = usePostern();

/** Sends requests under one new key. */
function underOneKey(key: string = crypto.randomUUID()) {
  return (method: string, path: string, body?: unknown, headers = {}) =>
    postern.api(method, path, body, { headers: { 'idempotency-key': key, ...headers } });
}

const codeOf = ({ status, body }) => [status, body.error?.code];
const webhooksNamed = async (name: string) =>
  (await postern.get('/webhooks?limit=200')).data.filter((webhook) => webhook.name === name);

test('a repeat gets the first reply, with its secret, and neither the secret nor the key is stored in the clear', async () => {
  const send = underOneKey('order-17');
  const wanted = { name: 'once', scopes: ['events:read'] };
  const first = await send('POST', '/api-keys', wanted);
  await postern.restart();
  const second = await send('POST', '/api-keys', wanted);

  expect([second.status, second.body]).toEqual([201, first.body]);
  expect([first, second].map(({ headers }) => headers.get('idempotent-replayed'))).toEqual([null, 'true']);
  expect((await postern.get('/api-keys')).data).toHaveLength(1);
  expect((await postern.get('/audit-log')).data).toHaveLength(1);
  const stored = JSON.stringify(await postern.d1('DB', 'SELECT * FROM idempotency_keys'));
  expect(stored).toContain('"sealed":"v1.');
  for (const secret of [first.body.key, 'order-17']) expect(stored).not.toContain(secret);
});

test('a repeated replay sends once, a repeated save is no conflict, and a repeated deletion succeeds', async () => {
  const { webhook, receiver, deliver } = await relay(postern);
  const event = await deliver();
  const path = `/webhooks/${webhook.id}`;
  const twice = async (...sent: Parameters<ReturnType<typeof underOneKey>>) => {
    const send = underOneKey();
    const replies = [await send(...sent), await send(...sent)];
    await postern.idle();
    expect(replies[1].body).toEqual(replies[0].body);
    return replies[1];
  };
  await twice('POST', `/events/${event.id}/replay`, {});
  expect(receiver.requests).toHaveLength(2);
  expect((await twice('PATCH', path, { priority: 3 }, { 'if-match': '"1"' })).body.revision).toBe(2);
  expect((await twice('DELETE', path)).status).toBe(204);
});

test('of requests sent at once, one is carried out', async () => {
  const send = underOneKey();
  await postern.fault('LEDGER', 'hang', { method: 'configure' });
  const first = send('POST', '/webhooks', { name: 'at once' });
  await until(async () => (await webhooksNamed('at once')).length > 0);
  for (const reply of await times(5, () => send('POST', '/webhooks', { name: 'at once' }))) {
    expect([...codeOf(reply), reply.headers.get('retry-after')]).toEqual([409, 'request_in_progress', '1']);
  }
  await postern.advance(idempotencyLimits.runningSeconds * SECOND);
  expect(codeOf(await send('POST', '/webhooks', { name: 'at once' }))).toEqual([409, 'outcome_unknown']);
  await postern.heal();
  await first;
  expect(await webhooksNamed('at once')).toHaveLength(1);
});

test('a key belongs to one request and one caller, until it expires', async () => {
  const send = underOneKey('shared');
  const first = await send('POST', '/webhooks', { name: 'mine' });
  for (const [path, name] of [
    ['/webhooks', 'other'],
    ['/workspaces', 'mine'],
  ]) {
    expect(codeOf(await send('POST', path, { name }))).toEqual([422, 'idempotency_key_reused']);
  }

  const other = await newKey(postern, postern, ['webhooks:write']);
  const asOther = () => other.call('POST', '/webhooks', { name: 'mine' }, { 'idempotency-key': 'shared' });
  expect((await asOther()).body.id).not.toBe(first.body.id);
  await postern.delete(`/api-keys/${other.id}`);
  expect((await asOther()).status).toBe(401);

  await postern.advance(idempotencyLimits.keptHours * HOUR);
  expect((await send('POST', '/webhooks', { name: 'other' })).status).toBe(201);
  await postern.cron();
  expect(await postern.d1('DB', 'SELECT hash FROM idempotency_keys')).toHaveLength(1);
});

test('a refusal frees the key, but a POST that failed partway is not carried out again', async () => {
  const send = underOneKey();
  expect((await send('POST', '/webhooks', { name: 'partway', workspaceId: 'ws_none' })).status).toBe(404);
  await postern.fault('LEDGER', 'fail', { method: 'configure' });
  expect((await send('POST', '/webhooks', { name: 'partway' })).status).toBe(503);
  const [{ id }] = await webhooksNamed('partway');
  const patch = underOneKey();
  expect((await patch('PATCH', `/webhooks/${id}`, { priority: 2 })).status).toBe(503);
  await postern.heal();

  expect(codeOf(await send('POST', '/webhooks', { name: 'partway' }))).toEqual([409, 'outcome_unknown']);
  expect(await webhooksNamed('partway')).toHaveLength(1);
  expect((await patch('PATCH', `/webhooks/${id}`, { priority: 2 })).status).toBe(200);
});

test('a request whose reply is too large to keep is still carried out once', async () => {
  const destinations = Array(10).fill({ url: 'http://127.0.0.1:9/', transform: `"${'x'.repeat(30_000)}"` });
  const send = underOneKey();
  expect((await send('POST', '/webhooks', { name: 'large', destinations })).status).toBe(201);
  expect((await send('POST', '/webhooks', { name: 'large', destinations })).body.error.message).toContain('already');
  expect(await webhooksNamed('large')).toHaveLength(1);
});

test.each(['', 'é', 'k'.repeat(idempotencyLimits.keyChars + 1)])('a malformed key is refused: %#', async (key) => {
  expect(codeOf(await underOneKey(key)('POST', '/webhooks', { name: 'never' }))).toEqual([400, 'bad_request']);
});

test('the OpenAPI document names the header on routes that write', async () => {
  const { paths } = await postern.get('/openapi.json');
  const hasHeader = ({ parameters = [] }) => parameters.some(({ name }) => name === 'Idempotency-Key');
  const writing = [paths['/views/{id}/sends'].post, paths['/webhooks/{id}'].patch, paths['/webhooks/{id}'].delete];
  const others = [paths['/webhooks'].get, paths['/plans'].post, paths['/sign-in'].post];
  expect([writing.every(hasHeader), others.some(hasHeader)]).toEqual([true, false]);
});

/** Passes requests on to Postern, and closes the connection in place of the first `count` replies to a POST. */
async function losingReplies(count: number) {
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const onward = request(postern.url + url, { method, headers, agent: false }, (reply) => {
      if (method === 'POST' && count-- > 0) reply.resume().on('end', () => outgoing.destroy());
      else reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(onward);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  endWithTest(async () => void proxy.close());
  return { ...asAdmin(postern), POSTERN_URL: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
}

test('the CLI repeats a request whose reply is lost, and a script can do so across runs', async () => {
  const created = await runCommand(['webhooks', 'create', 'lost-once', '--json'], { env: await losingReplies(1) });
  expect(await webhooksNamed('lost-once')).toMatchObject([{ id: JSON.parse(created.out).id }]);

  const args = ['api', '/webhooks', '--input', '-', '--idempotency-key', 'nightly-17'];
  const options = { env: await losingReplies(3), input: '{"name": "lost-often"}' };
  expect(await runCommand(args, options)).toMatchObject({ code: 6, err: expect.stringContaining('may have arrived') });
  expect((await runCommand(args, options)).code).toBe(0);
  expect(await webhooksNamed('lost-often')).toHaveLength(1);
});

test('erasing an event erases the stored replies that quote it, and their requests are still not repeated', async () => {
  const { webhook, receiver, deliver } = await relay(postern, { answer: ({ text }) => ({ status: 200, body: text }) });
  const [test, redeliver, other] = [underOneKey(), underOneKey(), underOneKey()];
  const sendTest = () => test('POST', `/webhooks/${webhook.id}/test`, { payload: { customer: 'Ada' } });
  const { eventId, deliveries } = (await sendTest()).body;
  const sendAgain = () => redeliver('POST', `/deliveries/${deliveries[0].id}/redeliver`);
  await sendAgain();
  const kept = await deliver();
  await other('POST', `/events/${kept.id}/replay`);
  await postern.idle();
  expect(JSON.stringify([(await sendTest()).body, (await sendAgain()).body])).toMatch(/Ada.*Ada/);

  await postern.delete(`/events/${eventId}`);
  expect([await sendTest(), await sendAgain()].map(codeOf)).toEqual(Array(2).fill([409, 'conflict']));
  expect((await other('POST', `/events/${kept.id}/replay`)).status).toBe(200);
  await postern.idle();
  expect(receiver.requests).toHaveLength(4);
});
