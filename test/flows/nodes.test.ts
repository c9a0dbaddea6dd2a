import { describe, expect, test } from 'vitest';
import { nodeLimits } from '../../core/limits.ts';
import { MASK } from '../../core/masking.ts';
import { closedPortUrl, startReceiver, usePostern } from '../support/index.ts';
import { pass, SECOND } from '../support/scenario.ts';
import { addCredential, flowOf, json, smtpError, startMailServer, startModel } from './nodes-support.ts';

const postern = usePostern();
const post = (url, settings = {}, name = 'Post') => ({ name, type: 'http', settings: { url, ...settings } });

describe('HTTP Request', () => {
  test('it sends the record, which goes on, and later nodes can read the reply', async () => {
    const receiver = await startReceiver(json('{"reference":7615917337495251232}', 201, { location: '/orders/1' }));
    const reply =
      '[{{payload.id}}, {{$("Post").status}}, {{$("Post").headers.location}}, {{$("Post").body.reference}}]';
    const flow = await flowOf(
      postern,
      post(`${receiver.url}/orders/{{payload.name}}`),
      post(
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
      'postern-node-id': 'post',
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
      post(`${receiver.url}/?a=1`, { send: 'fields', fields, ...way }, `N${index}`),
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
    const flow = await flowOf(postern, post(receiver.url));
    await flow.run();
    await pass(postern, 2 * SECOND);
    expect((await flow.latest()).status).toBe('succeeded');
    const [first, second] = receiver.requests.map(({ headers }) => headers);
    expect([first['postern-attempt'], second['postern-attempt']]).toEqual(['1', '2']);
    expect(second['idempotency-key']).toMatch(first['idempotency-key']);
  });

  test('retries end after 30 s', async () => {
    const flow = await flowOf(postern, post(await closedPortUrl()));
    expect((await flow.run()).status).toBe('pending');
    await pass(postern, 32 * SECOND, 8 * SECOND);
    expect(await flow.latest()).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('connection refused'),
    });
  });

  test.each([302, 400, 500])('%s rejects the record, which goes no further', async (status) => {
    const receiver = await startReceiver({ status, headers: { location: '/other' }, body: 'no such order' });
    const run = await (await flowOf(postern, post(receiver.url), post(receiver.url, {}, 'Next'))).run();
    expect(run).toMatchObject({ status: 'failed', reason: expect.stringMatching(`${status}.*no such order`) });
    expect(receiver.requests).toHaveLength(1);
  });

  test('each item of a Split has its own idempotency key', async () => {
    const receiver = await startReceiver();
    await (await flowOf(postern, { name: 'Each', type: 'split' }, post(receiver.url))).run([{ n: 1 }, { n: 2 }]);
    expect(receiver.requests.map(({ text }) => text)).toEqual(['{"n":1}', '{"n":2}']);
    expect(new Set(receiver.requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(2);
  });

  test('a reply over the limit is cut, with a warning', async () => {
    const receiver = await startReceiver((_, index) => json(`"${'a'.repeat(nodeLimits.httpReplyBytes - 2 + index)}"`));
    const flow = await flowOf(postern, post(receiver.url));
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
      await flowOf(postern, post(receiver.url, { credential }), post(receiver.url, { credential }, 'Next'))
    ).run();
    expect(receiver.requests[0].headers).toMatchObject({
      authorization: 'Bearer made-up-token',
      'x-key': 'made-up-key',
    });
    expect(run.steps[0].output.body['x-key']).toBe(MASK);
    expect(JSON.stringify(run)).not.toContain('made-up');
  });

  test("a key in the URL's query is masked in an error that quotes it", async () => {
    const receiver = await startReceiver(({ url }) => json({ error: `Cannot POST ${url}` }, 404));
    const run = await (await flowOf(postern, post(`${receiver.url}/?token=made-up%2Bkey&page=1`))).run();
    expect(run.reason).toContain(`Cannot POST /?token=${MASK}&page=1`);
    expect(JSON.stringify(run.steps)).not.toContain('made-up');
  });

  test('a credential goes to no other origin', async () => {
    const [own, other] = [await startReceiver(), await startReceiver()];
    const credential = await addCredential(postern, {
      type: 'http',
      origin: own.url,
      headers: { 'x-key': 'made-up-key' },
    });
    const run = await (await flowOf(postern, post(other.url, { credential }))).run();
    expect(run.reason).toContain(`is for ${own.url}, not for ${other.url}`);
    expect(other.requests).toEqual([]);
  });
});

describe('Chat message', () => {
  const shape = { name: 'Shape', type: 'transform', settings: { template: '{"title": "Order {{payload.id}}"}' } };

  test.each([
    ['slack', 'blocks'],
    ['discord', 'embeds'],
    ['mattermost', 'attachments'],
    ['teams', 'attachments'],
  ])('%s gets the record in its format', async (format, key) => {
    const receiver = await startReceiver();
    const credential = await addCredential(postern, {
      type: 'chat',
      url: `${receiver.url}/hooks/made-up-channel-token`,
    });
    const run = await (
      await flowOf(postern, shape, { name: 'Tell', type: 'chat', settings: { format, credential } })
    ).run({ id: 7 });
    expect(run.status).toBe('succeeded');
    expect(receiver.requests[0].url).toContain('/hooks/made-up-channel-token');
    expect(JSON.stringify(JSON.parse(receiver.requests[0].text)[key])).toContain('Order 7');
  });

  test("a refusal does not show the channel's URL", async () => {
    const receiver = await startReceiver(({ url }) => ({ status: 404, body: `no hook at ${url}` }));
    const credential = await addCredential(postern, {
      type: 'chat',
      url: `${receiver.url}/hooks/made-up-channel-token`,
    });
    const run = await (await flowOf(postern, { name: 'Tell', type: 'chat', settings: { credential } })).run();
    expect(run.reason).toContain(`404: no hook at /hooks/${MASK}`);
  });
});

describe('Email', () => {
  const order = { email: 'buyer@example.com', name: 'Zoë <b>\r\nBcc: other@example.com' };
  async function mailing(server, settings = {}) {
    const credential = await addCredential(postern, server);
    const usual = {
      from: 'shop@example.com',
      to: '{{payload.email}}',
      subject: 'For {{payload.name}}',
      text: 'Paid\n.\nThanks',
    };
    return flowOf(postern, { name: 'Mail', type: 'email', settings: { credential, ...usual, ...settings } });
  }

  test("it arrives, and a sender's text stays text", async () => {
    const { mails, logins, settings } = await startMailServer();
    const flow = await mailing(settings, {
      fromName: 'Shop',
      bcc: 'audit@example.com',
      html: '<p>{{payload.name}}</p>',
    });
    expect((await flow.run(order)).status).toBe('succeeded');
    expect(logins).toEqual(['mailer:made-up-word']);
    expect(mails).toMatchObject([
      {
        recipients: ['buyer@example.com', 'audit@example.com'],
        from: { value: [{ name: 'Shop', address: 'shop@example.com' }] },
        subject: 'For Zoë <b> Bcc: other@example.com',
        text: 'Paid\n.\nThanks',
        html: expect.stringContaining('<p>Zoë &lt;b&gt;'),
      },
    ]);
    expect(mails[0].bcc).toBeUndefined();
    expect((await flow.run({ email: 'a@example.com, b@example.com' })).reason).toContain('is not one email address');
    expect(mails).toHaveLength(1);
  });

  test('a 4xx is retried under the same Message-ID, and a 5xx is not', async () => {
    const { mails, settings } = await startMailServer({}, (index) => smtpError(index === 0 ? 451 : 530, 'Not now'));
    const flow = await mailing(settings);
    expect((await flow.run(order)).status).toBe('pending');
    await pass(postern, 35 * SECOND);
    expect(await flow.latest()).toMatchObject({ status: 'failed', reason: expect.stringContaining('530 Not now') });
    expect(mails.map(({ messageId }) => messageId)).toEqual([mails[0].messageId, mails[0].messageId]);
  });

  test('one refused recipient is a warning', async () => {
    const onRcptTo = ({ address }, _, done) => done(address.startsWith('gone') ? smtpError(550, 'Unknown') : null);
    const { settings } = await startMailServer({ onRcptTo });
    const run = await (await mailing(settings, { cc: ['gone@example.com'] })).run(order);
    expect(run).toMatchObject({
      status: 'succeeded',
      logs: [{ message: expect.stringContaining('gone@example.com') }],
    });
  });

  test('the password is not sent without TLS, and not shown if echoed', async () => {
    const plain = await startMailServer();
    expect((await (await mailing({ ...plain.settings, security: 'auto' })).run(order)).reason).toContain('STARTTLS');
    expect(plain.logins).toEqual([]);

    const echoing = await startMailServer({ onAuth: ({ password }, _, done) => done(new Error(`Wrong: ${password}`)) });
    expect((await (await mailing(echoing.settings)).run(order)).reason).toContain(`535 Wrong: ${MASK}`);
  });
});

test('Webhook hands the record to another webhook, as an event there', async () => {
  const receiver = await startReceiver();
  const target = await flowOf(postern, post(receiver.url));
  const shape = { name: 'Shape', type: 'transform', settings: { template: '{"order": {{payload.id}}}' } };
  const hand = { name: 'Hand', type: 'webhook', settings: { webhookId: target.webhook.id } };
  const run = await (await flowOf(postern, shape, hand)).run({ id: 7 });
  expect(receiver.requests.map(({ text }) => text)).toEqual(['{"order":7}']);
  expect(run.steps.at(-1).output).toMatchObject({ eventId: (await target.latest()).eventId });
});

test("Schema Validator types a form's strings, and holds the destinations until it accepts", async () => {
  const [next, destination] = [await startReceiver(), await startReceiver()];
  const settings = { schema: { properties: { count: { type: 'integer' } } }, holdDestinations: true };
  const flow = await flowOf(postern, { name: 'Check', type: 'validator', settings }, post(next.url));
  await postern.post(`/webhooks/${flow.webhook.id}/destinations`, { url: destination.url });
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  expect((await flow.run('count=many', form)).status).toBe('rejected');
  expect((await flow.run('count=2', form)).status).toBe('succeeded');
  expect([...next.requests, ...destination.requests].map(({ text }) => text)).toEqual(['{"count":2}', 'count=2']);
});

describe.each(['openai', 'anthropic'] as const)('AI through %s', (type) => {
  async function asking(model, settings = {}) {
    const credential = await addCredential(postern, model.settings);
    const usual = { model: 'claude-sonnet-4-5', instructions: 'Be brief.', prompt: 'Sort {{payload.text}}' };
    return flowOf(postern, { name: 'Ask', type: 'ai', settings: { credential, ...usual, ...settings } });
  }
  const outputSchema = { type: 'object', properties: { urgent: { type: 'boolean' } }, required: ['urgent'] };

  async function lookUp() {
    const { webhook } = await flowOf(postern, {
      name: 'Find',
      type: 'transform',
      settings: { template: '"order {{payload.id}} shipped"' },
    });
    return { webhookId: webhook.id, name: 'look_up', inputSchema: { type: 'object', required: ['id'] } };
  }

  test('it asks with the instructions and the prompt, and passes the text on', async () => {
    const model = await startModel(type, { text: 'A refund.' });
    const run = await (await asking(model)).run({ text: 'this mail' });
    expect(run.steps[0].output).toEqual({ text: 'A refund.' });
    const { url, headers, text } = model.requests[0];
    expect([url, headers.authorization ?? headers['x-api-key']]).toEqual(
      type === 'openai' ? ['/v1/chat/completions', 'Bearer made-up-key'] : ['/v1/messages', 'made-up-key'],
    );
    expect(text).toMatch(/Be brief\..*Sort this mail/);
  });

  test('an answer must fit the schema', async () => {
    const model = await startModel(
      type,
      { text: '{"urgent":true}' },
      { text: '{"urgent":"very"}' },
      { text: 'Sure!' },
      {},
    );
    const flow = await asking(model, { outputSchema });
    expect((await flow.run({ text: 1 })).steps[0].output).toEqual({ urgent: true });
    expect(model.requests[0].text).toContain('"required":["urgent"]');
    expect((await flow.run({ text: 2 })).reason).toContain('urgent: must be boolean');
    expect((await flow.run({ text: 3 })).reason).toContain('is not JSON');
    expect((await flow.run({ text: 4 })).reason).toContain('empty answer');
  });

  test("a tool's flow answers the model, and bad calls go back to it", async () => {
    const calls = [
      ['look_up', { id: 1 }],
      ['look_up', {}],
      ['other', {}],
      ['look_up', { id: 2 }],
    ];
    const model = await startModel(type, { text: 'Looking.', calls }, { text: 'Both shipped.' });
    const run = await (await asking(model, { tools: [await lookUp()] })).run();
    expect(run.status).toBe('succeeded');
    expect(run.steps.findLast((step) => step.type === 'ai').output).toEqual({ text: 'Both shipped.' });
    expect(model.requests).toHaveLength(2);
    expect(model.requests[1].text).toMatch(/order 1 shipped.*id: is required.*no such tool.*order 2 shipped/);
  });

  test('tool calls are bounded', async () => {
    const tool = await lookUp();
    const model = await startModel(type, { calls: [['look_up', { id: 1 }]] });
    const run = await (await asking(model, { tools: [tool], maxToolCalls: 2 })).run();
    expect(run.reason).toContain('no answer within maxToolCalls (2)');
    expect((await postern.get(`/events?webhookId=${tool.webhookId}`)).data).toHaveLength(2);
    expect(model.requests).toHaveLength(4);
  });

  test('an overloaded provider is tried again, and its refusal is shown without the key', async () => {
    const model = await startModel(type);
    model.answer((_, index) => json({ error: { message: 'Bad key made-up-key' } }, index === 0 ? 503 : 401));
    const flow = await asking(model);
    await flow.run();
    await pass(postern, 3 * SECOND);
    expect(await flow.latest()).toMatchObject({ status: 'failed', reason: expect.stringContaining(`Bad key ${MASK}`) });
    expect(model.requests).toHaveLength(2);
  });
});

describe('credentials', () => {
  const create = (settings) => postern.post('/credentials', { name: crypto.randomUUID(), settings });
  const change = ({ id }, settings) => postern.api('PATCH', `/credentials/${id}`, { settings });

  test('secrets go in and do not come out', async () => {
    const { url } = await startReceiver();
    const auth = { type: 'basic', username: 'made-up-name', password: 'made-up-word' };
    const made = await Promise.all(
      [
        { type: 'http', origin: `${url}/path`, auth, headers: { 'x-key': 'made-up-key' } },
        { type: 'chat', url: `${url}/made-up` },
        (await startMailServer()).settings,
        { type: 'anthropic', baseUrl: url, apiKey: ' made-up-key\n' },
      ].map(create),
    );
    expect(made[0].settings).toMatchObject({ origin: url, headers: { 'x-key': MASK } });
    const seen = [made, await postern.get('/credentials'), await postern.d1('DB', 'SELECT * FROM credentials')];
    expect(JSON.stringify([...seen, await postern.get('/audit-log')])).not.toContain('made-up');
    for (const one of made) expect((await change(one, one.settings)).body.settings).toEqual(one.settings);
  });

  test('a new address needs the secrets again', async () => {
    const [{ url }, other] = [await startReceiver(), await startReceiver()];
    const auth = { type: 'oauth2', tokenUrl: url, clientId: 'a', clientSecret: 'made-up' };
    const http = await create({ type: 'http', origin: url, auth });
    const smtp = await create((await startMailServer()).settings);
    const model = await create({ type: 'openai', baseUrl: url, apiKey: 'made-up' });
    for (const [credential, settings, path] of [
      [http, { origin: other.url }, 'auth.clientSecret'],
      [http, { auth: { tokenUrl: other.url } }, 'auth.clientSecret'],
      [smtp, { host: 'localhost' }, 'password'],
      [model, { baseUrl: other.url, apiKey: MASK }, 'apiKey'],
    ]) {
      expect((await change(credential, settings)).body.error.message).toContain(
        `settings.${path}: must be entered again`,
      );
    }
    expect((await change(model, { baseUrl: other.url, apiKey: 'another' })).status).toBe(200);
  });

  test('a change holds at once, and one that a flow uses stays', async () => {
    const receiver = await startReceiver();
    const made = await create({ type: 'http', origin: receiver.url, headers: { 'x-key': 'first', 'x-old': 'old' } });
    const flow = await flowOf(postern, post(receiver.url, { credential: made.name }));
    await flow.run({ n: 1 });
    const { body } = await change(made, { headers: { 'x-key': 'second', 'x-old': null } });
    await flow.run({ n: 2 });
    expect(receiver.requests.map(({ headers }) => [headers['x-key'], headers['x-old']])).toEqual([
      ['first', 'old'],
      ['second', undefined],
    ]);
    expect(body.usedBy).toEqual([{ webhookId: flow.webhook.id, webhookName: 'orders' }]);

    const path = `/credentials/${made.id}`;
    expect((await postern.api('PATCH', path, { name: 'other' })).status).toBe(409);
    expect((await change(made, { type: 'chat', url: receiver.url })).status).toBe(409);
    expect((await postern.api('DELETE', path)).status).toBe(409);
    await postern.post(`/webhooks/${flow.webhook.id}/flow`, { nodes: [], edges: [] });
    expect((await postern.api('DELETE', path)).status).toBe(204);
  });

  test('names are unique, and size and number are limited', async () => {
    const { url } = await startReceiver();
    const { id: workspaceId } = await postern.post('/workspaces', { name: 'Full' });
    const add = (name, size = 1) => {
      const headers = { a: 'a'.repeat(size), b: 'b'.repeat(size) };
      return postern.api('POST', '/credentials', {
        workspaceId,
        name,
        settings: { type: 'http', origin: url, headers },
      });
    };
    expect((await add('large', 4096)).body.error.message).toContain('at most 8 KiB');
    expect((await add('0', 4000)).status).toBe(201);
    expect((await add(' 0 ')).body.error.message).toContain('is taken');
    await postern.d1(
      'DB',
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 98)
       INSERT INTO credentials SELECT id || i, workspace_id, i, settings, sealed, created_at, updated_at
       FROM credentials, n WHERE workspace_id = '${workspaceId}'`,
    );
    expect([(await add('last')).status, (await add('over')).status]).toEqual([201, 409]);
  });
});
