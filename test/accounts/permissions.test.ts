import { afterAll, beforeAll, expect, test } from 'vitest';
import { accessScopes, roles, roleScopes } from '../../core/api/scopes.ts';
import { startReceiver, usePostern } from '../support/index.ts';
import { type Client, inOrganization, join, newKey, newOrganization, withKey } from './people.ts';
import { type Details, routes, type Row } from './routes.ts';
import { kinds, newThings, type Things } from './things.ts';

const postern = usePostern({ env: { POSTERN_D1_SOURCES: 'CRM:ws_default' } });

interface Caller {
  client: Client;
  role?: string;
  scopes?: readonly string[];
}

let receiver;
let operations: Record<string, { parameters?; requestBody? }>;
let schemas;
let adminKey: Client;
/** No request that is let through ever changes these. */
let ours: Things;
const ourIds: Record<string, string> = {};
const people: Record<string, Client> = {};
let otherOrganization: Record<string, Caller>;
let otherWorkspace: Record<string, Caller>;

beforeAll(async () => {
  receiver = await startReceiver(500);
  adminKey = withKey(postern, postern.adminKey);
  ours = newThings(postern, receiver.url);
  for (const kind of kinds) ourIds[kind] = await ours.idOf(kind);
  // Brings the log up to date, so that lists have something to leak.
  for (const kind of ['webhooks', 'flow-webhooks']) await postern.get(`/events?webhookId=${ourIds[kind]}`);
  for (const role of roles) people[role] = await join(postern, adminKey, role);

  const other = await newOrganization(postern);
  otherOrganization = {
    'owner of another organization': { client: await other.join('owner'), role: 'owner' },
    'key of another organization': {
      client: await newKey(postern, other.adminKey, accessScopes),
      scopes: accessScopes,
    },
  };
  const workspaceIds = [(await postern.post('/workspaces', { name: 'Staging' })).id];
  const scopes = roleScopes.admin;
  otherWorkspace = {
    'admin of another workspace': { client: await join(postern, adminKey, 'admin', workspaceIds), role: 'admin' },
    'key of another workspace': { client: await newKey(postern, adminKey, scopes, { workspaceIds }), scopes },
  };

  const { paths, components } = await postern.get('/openapi.json');
  schemas = components.schemas;
  operations = Object.fromEntries(
    Object.entries<object>(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]),
    ),
  );
});

afterAll(() => receiver.close());

const keys = new Map<string, Client>();
async function keyWith(scopes: readonly string[]) {
  if (!keys.has(scopes.join())) keys.set(scopes.join(), await newKey(postern, adminKey, scopes));
  return keys.get(scopes.join())!;
}

function may([lowest, scope]: Row, { role, scopes }: Omit<Caller, 'client'>) {
  if (scopes) return scope === 'any' || scopes.includes(scope!);
  return lowest !== 'nobody' && roles.indexOf(role as never) >= roles.indexOf(lowest as never);
}

async function requestFor(route: string, { body, query, of }: Details, things: Things) {
  const [method, pattern] = route.split(' ');
  const given = async (input) => (typeof input === 'function' ? input(things) : input);
  const path = pattern.includes('{id}')
    ? pattern.replace('{id}', await things.idOf(of ?? pattern.split('/')[1]))
    : pattern;
  return { method, path, query: await given(query), body: await given(body) };
}

const ask = (client: Client, { method, path, query, body }, headers = {}) =>
  client.call(method, `${path}?${new URLSearchParams(query).toString()}`, body, headers);

const report = (who: string, answer) => `${who}: ${JSON.stringify(answer.body).slice(0, 300)}`;

async function expectAllowed(who: string, client: Client, route: string, details: Details) {
  const things = route.startsWith('GET ') ? ours : newThings(postern, receiver.url);
  const answer = await ask(client, await requestFor(route, details, things));
  expect.soft(answer.status, report(who, answer)).toBeOneOf(details.status ? [details.status] : [200, 201, 202, 204]);
}

async function expectRefused(who: string, client: Client, request, statuses: number[], headers = {}) {
  const answer = await ask(client, request, headers);
  expect.soft(answer.status, report(who, answer)).toBeOneOf(statuses);
}

const NARROWINGS = { workspaceId: 'default-workspace', webhookId: 'webhooks', destinationId: 'destinations' };

/** The request once for each field by which the document says that it can name something of ours. */
function aimedAtOurs(route: string, request) {
  const { parameters = [], requestBody } = operations[route];
  const schema = requestBody?.content['application/json'].schema;
  const { properties = {} } = (schema?.$ref ? schemas[schema.$ref.split('/').at(-1)] : schema) ?? {};
  return Object.entries(NARROWINGS).flatMap(([field, kind]) => {
    const place = field in properties ? 'body' : parameters.some(({ name }) => name === field) && 'query';
    return place ? { ...request, [place]: { ...request[place], [field]: ourIds[kind] } } : [];
  });
}

/** What is ours does not exist for them, and nothing that they are told names it. */
async function expectKeptOut(who: string, caller: Caller, route: string, request, hidden: string[]) {
  const { client } = caller;
  const statuses = may(routes[route], caller) ? [404] : [403, 404];
  if (hidden.some((id) => request.path.includes(id))) return expectRefused(who, client, request, statuses);
  if (route.includes('{id}') || routes[route][1] === 'user') return;

  for (const aimed of aimedAtOurs(route, request)) await expectRefused(`${who}, by id`, client, aimed, statuses);
  const namesOurs = hidden.some((id) => JSON.stringify(request).includes(id));
  if (namesOurs) return expectRefused(who, client, request, [...statuses, 422]);
  const answer = await ask(client, request);
  expect.soft(answer.status, report(who, answer)).toBeLessThan(500);
  expect
    .soft(
      hidden.filter((id) => JSON.stringify(answer.body).includes(id)),
      `${who} is shown`,
    )
    .toEqual([]);
}

test('the table has a row for every route in the OpenAPI document, and no other', () => {
  expect(Object.keys(routes).toSorted()).toEqual(Object.keys(operations).toSorted());
});

test.for(Object.entries(routes))('%s', async ([route, row]) => {
  expect.hasAssertions();
  const [lowest, scope = '', details = {}] = row;
  const stranger = withKey(postern, null);
  if (lowest === 'public') return expectAllowed('no credentials', stranger, route, details);

  const request = await requestFor(route, details, ours);
  await expectRefused('no credentials', stranger, request, [401]);
  await expectRefused('an unknown key', withKey(postern, 'pstn_unknown'), request, [401]);

  const expectAsListed = (who: string, client: Client, allowed: boolean) =>
    allowed ? expectAllowed(who, client, route, details) : expectRefused(who, client, request, [403]);
  for (const role of roles) {
    const person = details.spends ? await join(postern, adminKey, role) : people[role];
    await expectAsListed(role, person, may(row, { role }));
  }
  const everyOther = accessScopes.filter((each) => each !== scope);
  await expectAsListed("a sender's key", await keyWith(['ingress:write']), scope === 'any');
  await expectAsListed('a key with every other scope', await keyWith(everyOther), scope === 'any');
  if (scope.includes(':'))
    await expectAsListed('a key with the scope', await keyWith([scope, ...(details.also ?? [])]), true);
  await expectAsListed('the admin key', adminKey, scope !== 'user');

  const { organizations, ...inWorkspaces } = ourIds;
  for (const [who, caller] of Object.entries(otherWorkspace)) {
    await expectKeptOut(who, caller, route, request, Object.values(inWorkspaces));
  }
  for (const [who, caller] of Object.entries(otherOrganization)) {
    await expectKeptOut(who, caller, route, request, Object.values(ourIds));
    if (!scope.includes(':')) continue;
    await expectRefused(`${who}, by header`, caller.client, request, [404], inOrganization(organizations));
  }
});

test("counts and charts cover only the asker's workspace", async () => {
  // An earlier test has started a rebuild of the log.
  while ((await postern.get('/installation/log')).webhooksToRebuild > 0) await postern.cron();
  const counts = async (client: Client) => [
    (await client.get('/stats')).total.accepted,
    (await client.post('/bulk-jobs/count', { action: 'replay', filter: {}, eventIds: [ourIds.events] })).count,
  ];
  expect(await counts(people.viewer)).toEqual([expect.toSatisfy((accepted) => accepted > 0), 1]);
  for (const { client } of Object.values({ ...otherWorkspace, ...otherOrganization })) {
    expect(await counts(client)).toEqual([0, 0]);
  }
});

test('nothing that was refused took effect or reached the audit log', async () => {
  const { data } = await postern.get(`/audit-log?targetId=${ourIds.webhooks}`);
  expect(data.map(({ action }) => action)).toEqual(['webhook.create']);
  const { token, name, destinations } = await ours.the('webhooks');
  const [{ id, revision }] = destinations;
  expect(await postern.get(`/webhooks/${ourIds.webhooks}`)).toMatchObject({
    token,
    name,
    destinations: [{ id, revision }],
  });
  expect((await postern.get(`/events/${ourIds.events}`)).deliveries).toMatchObject([
    { status: 'failed', attempts: [{}] },
  ]);
});
