import { Validator } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { inLine, node, requiring, withFlow } from '../flows/build.ts';
import { startPostern, startReceiver, usePostern } from '../support/index.ts';
import { send } from '../support/scenario.ts';
import { asAdmin, commandsOn, runCommand } from './command.ts';
import { newWorkspace } from './workspace.ts';

const postern = usePostern();
const run = commandsOn(postern);

test('flows, links and credentials come out the same after an apply to an empty installation', async () => {
  const [receiver, full, empty] = await Promise.all([startReceiver(), startPostern(), startPostern()]);
  const [invoices] = await Promise.all(
    [full, empty].map(async (each) => {
      const { id: workspaceId } = await each.post('/workspaces', { name: 'Billing' });
      return each.post('/webhooks', { name: 'invoices', workspaceId, internalCalls: true });
    }),
  );
  const credentials = {
    crm: {
      type: 'http',
      origin: receiver.url,
      auth: { type: 'bearer', token: 'made-up' },
      headers: { 'X-Key': 'made-up' },
    },
    model: { type: 'openai', baseUrl: receiver.url, apiKey: 'made-up' },
    mail: { type: 'smtp', host: '127.0.0.1', username: 'made-up', password: 'made-up' },
    team: { type: 'chat', url: `${receiver.url}/made-up` },
  };
  for (const [name, settings] of Object.entries(credentials)) await full.post('/credentials', { name, settings });
  const later = await withFlow(full, null, { name: 'z later' });
  const tools = [later, invoices].map(({ id }, index) => ({ name: `tool${index}`, webhookId: id }));
  const flow = inLine(
    requiring('email', { accepted: { status: 201 } }),
    node(
      'Call',
      'http',
      { url: receiver.url, credential: 'crm' },
      { retry: { maxRetries: 1 }, position: { x: 0.1 + 0.2, y: -4 } },
    ),
    node('Hand', 'webhook', { webhookId: later.id }),
  );
  flow.nodes.push(node('Ask', 'ai', { credential: 'model', model: 'any', prompt: '${HOME} {{payload}}', tools }));
  const orders = await withFlow(full, flow, {
    name: 'orders',
    responseMode: 'sync',
    params: { order: '${Webhook::Body.id}' },
    schedules: [{ name: 'yearly', cron: '0 0 1 1 *', timeZone: 'Asia/Tokyo', enabled: false }],
    destinations: [{ url: `${receiver.url}/plain`, chainTo: later.id }],
  });
  await full.post('/links', { sourceId: orders.id, targetId: invoices.id, mode: 'async' });
  await full.post('/links', { sourceId: orders.id, targetId: later.id, sourceNodeId: 'Ask', enabled: false });

  const first = await runCommand(['export'], { env: asAdmin(full) });
  expect(first.out + first.err).not.toMatch(/made-up|\*{8}|(wh|cred|lnk|ws)_\w{20}/);
  expect(parse(first.out).webhooks[0].links).toEqual([
    { targetId: 'Billing/invoices', mode: 'async' },
    { targetId: 'z later', sourceNodeId: 'Ask', enabled: false },
  ]);
  const names = /variables: (.*)/.exec(first.err)[1].split(', ');
  const secrets = Object.fromEntries(
    names.map((name) => [name, name === 'TEAM_URL' ? `${receiver.url}/chat` : `of-${name}`]),
  );
  const input = first.out;
  const applied = await runCommand(['apply', '-'], { input, env: { ...asAdmin(empty), ...secrets } });
  expect(applied).toMatchObject({ code: 0, out: expect.not.stringMatching(/of-[A-Z]|wh_coming/) });

  const [second, withSecrets, without, schema] = await Promise.all([
    runCommand(['export'], { env: asAdmin(empty) }),
    runCommand(['apply', '-', '--prune'], { input, env: { ...asAdmin(empty), ...secrets } }),
    runCommand(['apply', '-', '--prune'], { input, env: asAdmin(empty) }),
    runCommand(['schema']),
  ]);
  expect(second.out).toBe(first.out);
  expect([withSecrets.out, without.out]).toEqual(['No changes.\n', 'No changes.\n']);
  expect(new Validator(JSON.parse(schema.out), '7').validate(parse(input)).errors).toEqual([]);

  const { url } = (await empty.get('/webhooks')).data.find(({ name }) => name === 'orders');
  expect((await send(url, { email: 'a@example.com' })).status).toBe(201);
  await empty.idle();
  expect(receiver.requests.find((request) => request.url === '/').headers).toMatchObject({
    authorization: 'Bearer of-CRM_TOKEN',
    'x-key': 'of-CRM_HEADERS_X_KEY',
  });
});

test('every mistake in a flow, a link or a credential is found before anything is written', async () => {
  const { apply, webhooks } = await newWorkspace(postern);
  const { code, err } = await apply(`credentials:
  - name: crm
    settings: { type: http, origin: 'https://192.0.2.1' }
webhooks:
  - name: fine
  - name: orders
    responseMode: sync
    flow:
      edges: [{ from: webhook, to: ask }]
      nodes:
        - { id: lone, name: Lone, type: ai, settings: { model: any, credential: crm } }
        - { id: ask, name: Hand, type: webhook, settings: { webhookId: orders } }
    links:
      - targetId: Nowhere/else
      - { targetId: fine, sourceNodeId: ask }
      - { targetId: fine, mode: later }
      - targetId: fine
`);
  expect(code).toBe(2);
  expect(err.split('\n').slice(1, -1)).toEqual(
    [
      '3: settings.auth: is required',
      '10: nodes: must have a Schema Validator or an AI node',
      '11: nodes[0].settings: the credential "crm" is of type http',
      '12: nodes[1].settings.webhookId: must be another webhook',
      '14: targetId: there is no webhook "Nowhere/else"',
      '15: sourceNodeId: is not the id of an AI node',
      '16: mode:',
      '17: targetId: "fine" is linked twice',
    ].map((text) => expect.stringContaining(`stdin:${text}`)),
  );
  expect(await webhooks()).toEqual([]);
});

test('apply changes a flow and a link in place, and prunes them, but not a webhook with an unfinished run', async () => {
  const { apply, webhooks } = await newWorkspace(postern);
  const file = (seconds: number, mode: string) => {
    const flow = inLine(node('Wait', 'delay', { seconds }), requiring('a'));
    const orders = { name: 'orders', flow, links: [{ targetId: 'slow', mode }], responseMode: 'sync' };
    return JSON.stringify({ webhooks: [orders, { name: 'slow', flow }] });
  };
  await apply(file(500, 'async'));
  expect((await apply(file(600, 'sync'))).out).toMatch(
    /~ flow orders\n +node.Wait.settings.seconds: 500 -> 600\n[^]*~ link orders -> slow\n +mode: "async" -> "sync"/,
  );
  const [slow, orders] = await webhooks();
  const { eventId } = await send(slow.url);

  const bare = 'webhooks: [{ name: orders }]';
  expect(await apply(bare, ['--prune'])).toMatchObject({
    code: 5,
    err: expect.stringContaining('1 pending and 0 failed runs'),
  });
  await postern.idle();
  expect((await run('runs cancel --yes', (await postern.get(`/events/${eventId}`)).runs[0].id)).out).toContain(
    'is cancelled',
  );
  expect((await apply(bare, ['--prune'])).out).toContain('1 updated, 3 deleted.');
  expect(await webhooks()).toMatchObject([{ id: orders.id, responseMode: 'none' }]);
  expect((await postern.get(`/webhooks/${orders.id}/flow`)).nodes).toEqual([]);
});

test('apply prunes a webhook after the one whose node fires it', async () => {
  const { apply, webhooks } = await newWorkspace(postern);
  const flow = inLine(node('Hand', 'webhook', { webhookId: 'a' }));
  await apply(JSON.stringify({ webhooks: [{ name: 'a' }, { name: 'b', flow }] }));
  const { id } = (await webhooks()).find(({ name }) => name === 'a');
  expect((await run('links list', id)).out).toMatch(/Webhook node +b \(Hand\)/);
  expect((await run('webhooks delete --yes', id)).err).toContain('To delete it anyway, add --force.');
  expect((await apply('webhooks: []', ['--prune'])).out).toContain('2 deleted.');
  expect(await webhooks()).toEqual([]);
});

test('apply changes a credential in place, keeps its secrets at their address, and prunes only unused ones', async () => {
  const [{ id: workspaceId, apply }, receiver] = await Promise.all([newWorkspace(postern), startReceiver()]);
  const http = { type: 'http', origin: receiver.url };
  const stored = { ...http, auth: { type: 'bearer', token: 'old' }, headers: { 'X-Old': 'old', 'X-Kept': 'kept' } };
  for (const name of ['crm', 'outside', 'unused'])
    await postern.post('/credentials', { name, settings: stored, workspaceId });
  const call = (credential: string) => node(credential, 'http', { url: receiver.url, credential });
  const other = await withFlow(postern, inLine(call('crm'), call('outside')), { name: 'other', workspaceId });
  const file = (origin: string) => {
    const settings = {
      ...http,
      origin,
      auth: { type: 'basic', username: 'a', password: 'b' },
      headers: { 'X-Kept': '${UNSET}' },
    };
    return JSON.stringify({
      credentials: [{ name: 'crm', settings }],
      webhooks: [{ name: 'orders', links: [{ targetId: 'other' }] }],
    });
  };

  const moved = await apply(file('http://127.0.0.1:9'));
  expect(moved).toMatchObject({ code: 2, err: expect.stringContaining('X-Kept: must be entered again') });
  const { out } = await apply(file(receiver.url), ['--prune']);
  expect(out.match(/^[-~] .*/gm)).toEqual(['~ credential crm', '- credential unused']);
  await other.run();
  expect(receiver.requests[0].headers).toMatchObject({ authorization: `Basic ${btoa('a:b')}`, 'x-kept': 'kept' });
  expect(receiver.requests[0].headers['x-old']).toBeUndefined();
});

const firing = (name: string, target: string) => ({
  name,
  flow: inLine(node('Fire', 'webhook', { webhookId: target })),
});

test('prune deletes webhooks that fire each other, and keeps one that a webhook which stays fires', async () => {
  const { apply, webhooks } = await newWorkspace(postern);
  const all = [firing('a', 'b'), firing('b', 'a'), firing('c', 'd'), firing('d', 'e'), { name: 'e' }];
  await apply(JSON.stringify({ webhooks: all }));
  expect(await apply(JSON.stringify({ webhooks: [firing('c', 'd')] }), ['--prune'])).toMatchObject({ code: 0 });
  expect((await webhooks()).map(({ name }) => name).toSorted()).toEqual(['c', 'd', 'e']);
});

test('prune changes nothing while unfinished runs need a webhook or a credential that it would delete', async () => {
  const { apply, webhooks } = await newWorkspace(postern);
  const { url } = await startReceiver();
  const credentials = [
    { name: 'crm', settings: { type: 'http', origin: url, auth: { type: 'bearer', token: 'made-up' } } },
  ];
  const flow = inLine(
    node('Wait', 'delay', { seconds: 500 }),
    node('Call', 'http', { url, credential: 'crm' }),
    node('Fire', 'webhook', { webhookId: 'target' }),
  );
  await apply(JSON.stringify({ credentials, webhooks: [{ name: 'orders', flow }, { name: 'target' }] }));
  await send((await webhooks()).find(({ name }) => name === 'orders').url);
  await postern.idle();

  const { code, err } = await apply('{ credentials: [], webhooks: [{ name: orders }, { name: new }] }', ['--prune']);
  expect([code, (await webhooks()).length]).toEqual([5, 2]);
  for (const thing of ['webhook target', 'credential crm'])
    expect(err).toContain(`The ${thing} cannot be deleted: unfinished runs of orders need it.`);
});
