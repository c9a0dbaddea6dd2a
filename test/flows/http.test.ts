import { expect, test } from 'vitest';
import { nodeLimits } from '../../core/limits.ts';
import { MASK } from '../../core/secrets/mask.ts';
import { closedPortUrl, startPostern, startReceiver, usePostern } from '../support/index.ts';
import { pass, SECOND } from '../support/scenario.ts';
import { flowOf, inLine, node, withFlow } from './build.ts';
import { addCredential, json } from './nodes-support.ts';

const postern = usePostern();
const request = (url, settings = {}, name = 'Post') => node(name, 'http', { url, ...settings });

test('it sends the record, which goes on, and later nodes can read the reply', async () => {
  const receiver = await startReceiver(json('{"reference":7615917337495251232}', 201, { location: '/orders/1' }));
  const reply = '[{{payload.id}}, {{$("Post").status}}, {{$("Post").headers.location}}, {{$("Post").body.reference}}]';
  const flow = await flowOf(
    postern,
    request(`${receiver.url}/orders/{{payload.name}}`),
    request(
      receiver.url,
      { method: 'PUT', send: 'template', template: reply, recordId: 'order-{{payload.id}}' },
      'Next',
    ),
  );
  const body = '{"id":7615917337495251231,"name":"a/b"}';
  const run = await flow.run(body, { 'content-type': 'application/json' });

  const [first, second] = receiver.requests;
  expect(first).toMatchObject({ method: 'POST', url: '/orders/a%2Fb', text: body });
  expect(first.headers).toMatchObject({
    'content-type': 'application/json',
    'postern-record-id': run.eventId,
    'postern-run-id': run.id,
    'postern-node-id': 'Post',
    'postern-hops': '1',
  });
  expect(second).toMatchObject({
    method: 'PUT',
    text: '[7615917337495251231, 201, "/orders/1", 7615917337495251232]',
  });
  expect(second.headers['postern-record-id']).toBe('order-7615917337495251231');
  expect(second.headers['idempotency-key']).not.toBe(first.headers['idempotency-key']);
});

test('chosen fields go typed as JSON, as a form, or in the query of a GET', async () => {
  const receiver = await startReceiver();
  const fields = [
    { name: 'total', value: '{{payload.total}}', type: 'money', currency: 'USD' },
    { name: 'count', value: '{{payload.count}}', type: 'number' },
    { name: 'at', value: '{{payload.at}}', type: 'date' },
  ];
  const ways = [{}, { contentType: 'application/x-www-form-urlencoded' }, { method: 'GET' }];
  const nodes = ways.map((way, index) =>
    request(`${receiver.url}/?a=1`, { send: 'fields', fields, ...way }, `N${index}`),
  );
  await (await flowOf(postern, ...nodes)).run({ total: 5, count: '2', at: '2026-03-01T07:00:00-05:00', other: 1 });

  const form = 'total=%245.00&count=2&at=2026-03-01T12%3A00%3A00Z';
  expect(receiver.requests.map(({ url, text }) => [url, text])).toEqual([
    ['/?a=1', '{"total":"$5.00","count":2,"at":"2026-03-01T12:00:00Z"}'],
    ['/?a=1', form],
    [`/?a=1&${form}`, ''],
  ]);
});

test.each([408, 429, 502, 503, 504, 'reset'])('%s is retried under the same idempotency key', async (answer) => {
  const receiver = await startReceiver((_, index) => (index === 0 ? answer : 200));
  const flow = await flowOf(postern, request(receiver.url));
  await flow.run();
  await pass(postern, 2 * SECOND);
  expect((await flow.latest()).status).toBe('succeeded');
  const [first, second] = receiver.requests.map(({ headers }) => headers);
  expect([first['postern-attempt'], second['postern-attempt']]).toEqual(['1', '2']);
  expect(second['idempotency-key']).toBe(first['idempotency-key']);
});

test('retries end after 30 s', async () => {
  const flow = await flowOf(postern, request(await closedPortUrl()));
  expect((await flow.run()).status).toBe('pending');
  await pass(postern, 32 * SECOND, 8 * SECOND);
  expect(await flow.latest()).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('connection refused'),
  });
});

test.each([302, 400, 500])('%s rejects the record, which goes no further', async (status) => {
  const receiver = await startReceiver({ status, headers: { location: '/other' }, body: 'no such order' });
  const run = await (await flowOf(postern, request(receiver.url), request(receiver.url, {}, 'Next'))).run();
  expect(run).toMatchObject({ status: 'failed', reason: expect.stringMatching(`${status}.*no such order`) });
  expect(receiver.requests).toHaveLength(1);
});

test('a reply over the limit is cut, with a warning', async () => {
  const receiver = await startReceiver((_, index) => json(`"${'a'.repeat(nodeLimits.httpReplyBytes - 2 + index)}"`));
  const flow = await flowOf(postern, request(receiver.url));
  expect(await flow.run({ n: 1 })).toMatchObject({ status: 'succeeded', warningCount: 0 });
  expect(await flow.run({ n: 2 })).toMatchObject({ status: 'succeeded', warningCount: 1 });
});

test("a credential's secrets are sent, and are nowhere in the history even if echoed", async () => {
  const receiver = await startReceiver(({ headers }, index) => json(headers, index === 0 ? 200 : 403));
  const auth = { type: 'bearer', token: 'made-up-token' };
  const credential = await addCredential(postern, {
    type: 'http',
    origin: receiver.url,
    auth,
    headers: { 'X-Key': 'made-up-key' },
  });
  const run = await (
    await flowOf(postern, request(receiver.url, { credential }), request(receiver.url, { credential }, 'Next'))
  ).run();
  expect(receiver.requests[0].headers).toMatchObject({
    authorization: 'Bearer made-up-token',
    'x-key': 'made-up-key',
  });
  expect(run.steps[0].output.body['x-key']).toBe(MASK);
  expect(JSON.stringify(run)).not.toContain('made-up');
});

test('a credential goes to no other origin', async () => {
  const [own, other] = [await startReceiver(), await startReceiver()];
  const credential = await addCredential(postern, {
    type: 'http',
    origin: own.url,
    headers: { 'x-key': 'made-up-key' },
  });
  const run = await (await flowOf(postern, request(other.url, { credential }))).run();
  expect(run.reason).toContain(`is for ${own.url}, not for ${other.url}`);
  expect(other.requests).toEqual([]);
});

test.each([
  ['?key=made-up%2Bkey', '/orders/{{payload.id}}?page=1', '/orders/7?key=made-up%2Bkey&page=1'],
  ['/hooks/made-up', '', '/hooks/made-up'],
  ['/bot1:made-up/', '/send', '/bot1:made-up/send'],
  ['/run?v=1&code=made-up', '/', '/run?v=1&code=made-up'],
])("a credential's secretUrl %s goes before %j, and is masked where a reply quotes it", async (secret, own, sent) => {
  const receiver = await startReceiver(({ url }, index) => json({ url }, index === 0 ? 200 : 404, { location: url }));
  const credential = await addCredential(postern, {
    type: 'http',
    origin: receiver.url,
    secretUrl: receiver.url + secret,
  });
  const nodes = ['First', 'Next'].map((name) => request(receiver.url + own, { credential }, name));
  const run = await (await flowOf(postern, ...nodes)).run({ id: 7 });
  expect(receiver.requests.map(({ url }) => url)).toEqual([sent, sent]);
  expect(run.reason).toContain(MASK);
  expect(JSON.stringify(run)).not.toContain('made-up');
});

test('a key that version 0.1.0 saved in a node is encrypted, is still sent, is not shown, and must move before the next save', async () => {
  const upgraded = await startPostern();
  const receiver = await startReceiver(({ url, headers }) => json([url, headers['x-api-key']], 404));
  const fields = [{ name: 'sig', value: '{{payload.a}}' }];
  const settings = { method: 'GET', send: 'fields', fields, headers: { 'x-api-key': '{{payload.b}}' } };
  const drawn = inLine(request(`${receiver.url}/?token={{payload.c}}`, settings));
  const hook = await withFlow(upgraded, drawn);
  const keys = { a: 'made-up-field', b: 'made-up-key-in-a-header{{payload.none}}', c: 'made-up-query' };
  for (const [name, key] of Object.entries(keys)) {
    await upgraded.d1(
      'DB',
      `UPDATE flows SET graph = replace(graph, '{{payload.${name}}}', '${key}'), version = 2 WHERE webhook_id = '${hook.id}'`,
    );
  }
  await hook.change({ name: 'renamed' });

  await hook.run();
  await upgraded.cron();
  const stored = [
    await upgraded.d1('DB', 'SELECT graph FROM flows'),
    await upgraded.ledgerSql('SELECT graph FROM flows'),
  ];
  expect(JSON.stringify(stored)).not.toMatch(/made-up-(field|key-in|query)/);
  await upgraded.restart();
  const run = await hook.run();
  const sent = { url: '/?token=made-up-query&sig=made-up-field', headers: { 'x-api-key': 'made-up-key-in-a-header' } };
  expect(receiver.requests).toMatchObject([sent, sent]);
  const path = `/webhooks/${hook.id}/flow`;
  const { nodes, edges } = await upgraded.get(path);
  const plan = await upgraded.post('/plans', { kind: 'flow', id: hook.id, settings: drawn });
  expect(JSON.stringify([run, nodes, plan])).not.toContain('made-up');
  expect((await upgraded.api('POST', path, { nodes, edges })).body.error.fields).toHaveLength(3);
});
