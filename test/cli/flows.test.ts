import { Validator } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { inLine, NO_RETRIES, node, post, requiring, withFlow } from '../flows/build.ts';
import { startPostern, startReceiver, usePostern } from '../support/index.ts';
import { send } from '../support/scenario.ts';
import { asAdmin, fileWith, runCommand } from './command.ts';

const postern = usePostern();

/** Words are split at spaces, unless they are passed apart. */
const run = (words, ...more) =>
  runCommand([...words.split(' '), ...more], { env: { ...asAdmin(postern), TOKEN: 'made-up' } });

async function newWorkspace() {
  const { id } = await postern.post('/workspaces', { name: crypto.randomUUID() });
  const apply = (input, ...args) => runCommand(['apply', '-', '-w', id, ...args], { input, env: asAdmin(postern) });
  return { id, apply, webhooks: async () => (await postern.get(`/webhooks?workspaceId=${id}`)).data };
}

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
  const { apply, webhooks } = await newWorkspace();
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
  const { apply, webhooks } = await newWorkspace();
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
  expect(await apply(bare, '--prune')).toMatchObject({
    code: 5,
    err: expect.stringContaining('1 pending and 0 failed runs'),
  });
  await postern.idle();
  expect((await run('runs cancel --yes', (await postern.get(`/events/${eventId}`)).runs[0].id)).out).toContain(
    'is cancelled',
  );
  expect((await apply(bare, '--prune')).out).toContain('1 updated, 3 deleted.');
  expect(await webhooks()).toMatchObject([{ id: orders.id, responseMode: 'none' }]);
  expect((await postern.get(`/webhooks/${orders.id}/flow`)).nodes).toEqual([]);
});

test('apply changes a credential in place, keeps its secrets at their address, and prunes only unused ones', async () => {
  const [{ id: workspaceId, apply }, receiver] = await Promise.all([newWorkspace(), startReceiver()]);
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
  const { out } = await apply(file(receiver.url), '--prune');
  expect(out.match(/^[-~] .*/gm)).toEqual(['~ credential crm', '- credential unused']);
  await other.run();
  expect(receiver.requests[0].headers).toMatchObject({ authorization: `Basic ${btoa('a:b')}`, 'x-kept': 'kept' });
  expect(receiver.requests[0].headers['x-old']).toBeUndefined();
});

test('a flow is saved and tested from a file, and its failed runs are shown and resumed under the next version', async () => {
  const [broken, working] = [await startReceiver(400), await startReceiver()];
  const hook = await withFlow(postern, null, { name: 'resumed' });
  const flowTo = ({ url }) =>
    fileWith('flow.json', `\uFEFF${JSON.stringify(inLine(post('Send', url, NO_RETRIES)), null, 1)}\r\n`);
  expect((await run('flows save resumed', flowTo(broken))).out).toBe('Saved version 1, with 1 node.\n');
  const failed = await hook.run('{"id":12345678901234567890}', { 'content-type': 'application/json' });
  await hook.run({ id: 2 });

  const [listed, shown, asJson, logs, flow] = await Promise.all([
    run('runs list --webhook resumed --status failed'),
    run('runs show --data', failed.id),
    run('runs show --json', failed.id),
    run('logs --level error --webhook resumed --correlation-id', failed.eventId),
    run('flows show resumed'),
  ]);
  expect(listed.out.match(/run_\w+ .* resumed +failed/g)).toHaveLength(2);
  expect(shown.out).toMatch(/1 +Send +failed[^]*"id": 12345678901234567890/);
  expect(asJson.out).toContain('"id": 12345678901234567890');
  expect(logs.out.match(/error .* Send: the answer was 400/g)).toHaveLength(1);
  expect(flow.out).toMatch(/Version 1[^]*Send +Send +http +the webhook/);

  await run('flows save resumed', flowTo(working));
  await run('runs resume --latest-flow', failed.id);
  expect((await run('runs resume --webhook resumed --latest-flow --yes')).out).toBe('Resumed 1 run.\n');
  await run('events replay --run-flow', failed.eventId);
  await postern.idle();
  expect([broken.requests.length, working.requests.length]).toEqual([2, 3]);

  const [saved, draft] = await Promise.all([
    run('flows test resumed', fileWith('order.json', '{"id":3}')),
    run('flows test resumed --event', failed.eventId, '--flow', flowTo(broken)),
  ]);
  expect([saved.code, working.requests[3].text, draft.code, broken.requests.length]).toEqual([0, '{"id":3}', 1, 3]);
});

test('links, credentials and the preset are kept from the command line', async () => {
  const receiver = await startReceiver();
  const { id: workspaceId } = await postern.post('/workspaces', { name: 'far' });
  await postern.post('/webhooks', { name: 'there', workspaceId });
  await postern.post('/webhooks', { name: 'here', internalCalls: true });
  const [link, credential, organization] = await Promise.all([
    run('links create here there --target-workspace far --timeout 1m --json'),
    run(`credentials create model openai --set baseUrl=${receiver.url} --set-env apiKey=TOKEN --json`),
    run('organization update --preset pro'),
  ]);
  expect(JSON.parse(credential.out).settings).toEqual({ type: 'openai', baseUrl: receiver.url, apiKey: '********' });
  expect(organization.out).toMatch(/Preset +pro[^]*Call depth +5/);

  const [links, renamed] = await Promise.all([run('links list here'), run('credentials update model --name brain')]);
  expect(links.out).toMatch(/far\/there +sync, 60 s +waiting .* The target has internal calls off/);
  expect(renamed.out).toMatch(/brain +openai/);
  const { id } = JSON.parse(link.out);
  expect((await run('links disable', id)).out).toContain('paused');
  const deleted = await Promise.all([run('links delete --yes', id), run('credentials delete brain --yes')]);
  expect([...deleted.map(({ code }) => code), (await postern.get('/credentials')).data]).toEqual([0, 0, []]);
});
