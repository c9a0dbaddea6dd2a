// Sources, views and the delivery of a send.
import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { afterEach, describe, expect, test } from 'vitest';
import { closedPortUrl, startReceiver, until } from '../support/index.ts';
import { DAY, HOUR, MINUTE, pass, relay, SECOND } from '../support/scenario.ts';
import { useDatabases } from './databases.ts';
import { query, realPostgresUrl } from './postgres.ts';
import { startProxy, startUntrusted } from './servers.ts';

const MASTER_KEY = 'a made-up master key that is long enough to be taken';

const { postern, server, both, d1, postgres } = useDatabases({
  env: { POSTERN_MASTER_KEY: MASTER_KEY },
  names: { 'db.example.com': ['10.0.0.7'] },
});
afterEach(() => postern.heal());

const contactsIn = (db) =>
  db.table('id INTEGER PRIMARY KEY, city TEXT', [
    [1, 'Utrecht'],
    [2, 'Delft'],
  ]);

const contacts = async (db, options = {}) => db.view(await contactsIn(db), options);

async function refusal(method: string, path: string, body?: object) {
  const { status, body: answer } = await postern.api(method, path, body);
  return `${status} ${answer.error?.message}`;
}

/** Moves the clock to each retry, until there is none. */
async function outcomeOf(it, job) {
  for (let now = await it.progress(job); ; now = await it.progress(job)) {
    if (!now.nextAttemptAt) return now;
    await postern.advance(Math.max(0, Date.parse(now.nextAttemptAt) - postern.now()) + 1);
  }
}

async function cronAfter(ms: number) {
  await pass(postern, ms);
  await postern.cron();
}

describe.for(both)('$kind', (db) => {
  test('a send answers at once with its job, and arrives signed under the id of that', async () => {
    const it = await contacts(db, { answer: { status: 201, body: 'imported' } });
    await postern.fault('QUEUE', 'hold');
    const job = await it.start({ all: true });
    expect(job).toMatchObject({ status: 'queued', rowCount: null, statusCode: null, finishedAt: null });
    expect((await it.page()).total).toBe(2);
    await postern.heal();

    const done = { status: 'delivered', rowCount: 2, statusCode: 201, responseBody: 'imported' };
    expect(await it.progress(job)).toMatchObject({ ...done, createdBy: { kind: 'admin' } });
    const [{ headers, body }] = it.receiver.requests;
    const { signingSecret } = it.destination;
    expect(headers).toMatchObject({
      'content-type': 'application/json',
      'postern-delivery-id': job.id,
      'postern-signature': `sha256=${createHmac('sha256', signingSecret).update(body).digest('hex')}`,
    });
    const signedAt = new Date(headers['webhook-timestamp'] * 1000);
    expect(headers['webhook-signature']).toBe(new Webhook(signingSecret).sign(headers['webhook-id'], signedAt, body));
  });

  test('5xx, 429 and no answer get three attempts, each kept with its reply, and failed is final', async () => {
    const answers = [{ status: 503, body: 'first' }, 'reset', { status: 429, body: 'third' }];
    const it = await contacts(db, { answer: (_, index) => answers[index] ?? 200 });
    const job = await outcomeOf(it, await it.start({ all: true }));
    expect(job).toMatchObject({ status: 'failed', rowCount: 2, statusCode: 429, responseBody: 'third' });
    expect(job.attempts).toMatchObject([
      { statusCode: 503, responseBody: 'first' },
      { statusCode: null, error: 'connection refused or lost' },
      { statusCode: 429, responseBody: 'third' },
    ]);
    const [first, second, third] = job.attempts.map(({ startedAt }) => Date.parse(startedAt));
    expect(second - first).toBeGreaterThanOrEqual(SECOND);
    expect(third - second).toBeGreaterThanOrEqual(4 * SECOND);

    // The target is seen to be back, which on a webhook would bring the dead letter along.
    expect((await it.send({ keys: [1] })).status).toBe('delivered');
    await cronAfter(HOUR);
    expect((await it.progress(job)).status).toBe('failed');
    expect(it.receiver.requests).toHaveLength(4);
  });

  test('another 4xx fails at once, and a resend gives the frozen document', async () => {
    const table = await contactsIn(db);
    const it = await db.view(table, { answer: { status: 422, body: 'no such list' } });
    const job = await it.send();
    expect(job).toMatchObject({ status: 'failed', statusCode: 422, responseBody: 'no such list', attempts: [{}] });

    await pass(postern, SECOND);
    const matching = async (filter) =>
      (await postern.post('/bulk-jobs/count', { action: 'redeliver', filter: { type: 'rows.sent', ...filter } })).count;
    expect([await matching({}), await matching({ destinationId: job.destinationId })]).toEqual([0, 1]);

    await db.run(`DELETE FROM ${table}`);
    it.receiver.answer(200);
    await postern.post(`/row-sends/${job.id}/resend`);
    const attempts = [{ statusCode: 422 }, { statusCode: 200, trigger: 'redeliver' }];
    expect(await it.progress(job)).toMatchObject({ status: 'delivered', reason: null, attempts });
    const [first, again] = it.receiver.requests;
    expect([again.text, again.headers['postern-delivery-id']]).toEqual([first.text, job.id]);
    expect(await refusal('POST', `/row-sends/${(await it.send()).id}/resend`)).toContain(
      '409 This send has no document',
    );
  });

  test('a test send holds a made-up row, and says that it is one', async () => {
    const it = await contacts(db);
    const job = await it.progress(await postern.post(`${it.path}/test`, { destinationId: it.destination.id }));
    expect(job).toMatchObject({ status: 'delivered', test: true });
    const [{ headers, text }] = it.receiver.requests;
    expect(headers).toMatchObject({ 'postern-test': 'true', 'postern-delivery-id': job.id });
    expect(JSON.parse(text).rows).toEqual([{ id: 1, city: 'example' }]);
  });

  test('a send reaches only the destination chosen, also when it is replayed', async () => {
    const it = await contacts(db);
    const other = await startReceiver();
    const { id: otherId } = await postern.post(`${it.path}/destinations`, { url: other.url });
    const { id, eventId } = await it.send();
    await postern.post(`/events/${eventId}/replay`);
    expect(await refusal('POST', `/events/${eventId}/replay`, { destinationIds: [otherId] })).toContain('409 Rows are');
    await postern.post('/bulk-jobs', {
      action: 'replay',
      filter: { webhookId: it.view.webhookId },
      destinationIds: [otherId],
    });
    await postern.idle();
    expect([it.receiver.requests.length, other.requests.length]).toEqual([2, 0]);
    expect((await postern.get(`${it.path}/sends`)).data).toMatchObject([{ id }]);
    expect((await postern.get(`${it.path}/sends?destinationId=${otherId}`)).data).toEqual([]);
    expect((await postern.get(`/deliveries?destinationId=${it.destination.id}`)).data).toHaveLength(2);
  });
});

describe('a view', () => {
  test('gives new destinations the row defaults, and never a circuit or auto-recovery', async () => {
    const it = await contacts(d1, { destination: { retry: { maxRetries: 2 } } });
    expect(it.destination).toMatchObject({
      signatureHeader: 'Postern-Signature',
      timeoutSeconds: 30,
      retry: { maxRetries: 2, delaySeconds: 1, factor: 4, jitter: 0, retryOn: ['5xx', 429, 'no-answer'] },
      circuit: { enabled: false },
      recovery: { enabled: false },
    });
    const { url } = it.receiver;
    expect(await refusal('POST', `${it.path}/destinations`, { url, circuit: { enabled: true } })).toContain(
      '422 circuit',
    );
    expect(await refusal('PATCH', `/destinations/${it.destination.id}`, { recovery: { enabled: true } })).toContain(
      '422 recovery',
    );
    expect(await refusal('POST', `${it.path}/destinations`, { url: 'https://db.example.com' })).toContain(
      'private address',
    );
    expect((await postern.post(`${it.path}/destinations`, { url, format: 'slack' })).signatureHeader).toBeNull();
  });

  test('sends only to its own destinations that are enabled and not paused', async () => {
    const it = await contacts(d1);
    const sendTo = ({ id }) => refusal('POST', `${it.path}/sends`, { destinationId: id, all: true });
    expect(await sendTo((await relay(postern)).destination)).toBe(
      '422 destinationId: is not a destination of this view',
    );
    await postern.patch(`/destinations/${it.destination.id}`, { paused: true });
    expect(await sendTo(it.destination)).toMatch(/^409 .* is paused/);

    await postern.patch(`/destinations/${it.destination.id}`, { paused: false });
    await postern.fault('QUEUE', 'hold');
    const job = await it.start({ all: true });
    await postern.patch(`/destinations/${it.destination.id}`, { enabled: false });
    await postern.heal();
    expect(await it.progress(job)).toMatchObject({ status: 'failed', reason: expect.stringContaining('disabled') });
    expect(await sendTo(it.destination)).toMatch(/^409 .* is disabled/);
    expect(it.receiver.requests).toEqual([]);
  });

  test('has a webhook with no public URL and no flow, which only the view changes', async () => {
    const { view, path, destination } = await contacts(d1);
    const webhook = `/webhooks/${view.webhookId}`;
    const { url } = await postern.get(webhook);
    expect((await fetch(url, { method: 'POST', body: '{}' })).status).toBe(403);
    expect(JSON.stringify(await postern.get('/webhooks'))).not.toContain(view.webhookId);
    for (const [method, suffix, body] of [
      ['PATCH', '', { publicUrl: true }],
      ['DELETE', ''],
      ['POST', '/rotate'],
      ['POST', '/test'],
      ['POST', '/destinations', { url: await closedPortUrl() }],
      ['POST', '/flow', { nodes: [], edges: [] }],
    ] as const) {
      expect(await refusal(method, webhook + suffix, body), `${method} ${suffix}`).toContain(
        '409 This webhook belongs to a view',
      );
    }
    expect(await refusal('PATCH', '/workspaces/ws_default', { alertWebhookId: view.webhookId })).toContain('422');
    const { id: otherId } = await postern.post('/webhooks', { name: 'orders', internalCalls: true });
    expect(await refusal('POST', '/links', { sourceId: view.webhookId, targetId: otherId })).toContain('422 sourceId');
    expect(await refusal('POST', '/links', { sourceId: otherId, targetId: view.webhookId })).toContain('422 targetId');
    expect(await refusal('PATCH', `/destinations/${destination.id}`, { chainTo: otherId })).toContain('422 chainTo');
    await postern.patch(path, { name: 'Renamed' });
    expect(await postern.get(webhook)).toMatchObject({ name: 'Renamed', publicUrl: false });
  });

  test('is deleted with its log, and before its source', async () => {
    const source = await postern.post('/data-sources', { name: 'Spare', binding: 'CRM' });
    const it = await contacts(d1, { dataSourceId: source.id, answer: 400 });
    const job = await it.send();
    expect(await refusal('DELETE', `/data-sources/${source.id}`)).toBe('409 Delete its views first.');
    expect(await refusal('DELETE', it.path)).toContain('409 Deleting it would lose');
    await postern.delete(`${it.path}?force=true`);
    await postern.delete(`/data-sources/${source.id}`);
    for (const path of [it.path, `/row-sends/${job.id}`, `/events/${job.eventId}`, `/data-sources/${source.id}`]) {
      expect((await postern.api('GET', path)).status, `GET ${path}`).toBe(404);
    }
  });
});

describe('a job', () => {
  test('neither waits for other work nor holds it up', async () => {
    // Both have a timeout that keeps a consumer of their queue busy.
    const hanging = await relay(postern, {
      answer: 'hang',
      destination: { timeoutSeconds: 120, retry: { maxRetries: 0 } },
    });
    await hanging.send();
    await hanging.receiver.waitFor(1);
    const it = await contacts(d1, { answer: 'hang', destination: { retry: { maxRetries: 0 } } });
    const job = await it.start({ all: true });
    await it.receiver.waitFor(1);
    await hanging.receiver.close();

    const other = await relay(postern, { destination: { timeoutSeconds: 120 } });
    await other.send();
    await other.receiver.waitFor(1);
    expect((await postern.get(`/row-sends/${job.id}`)).status).toBe('sending');
    await postern.advance(30 * SECOND);
    expect(await it.progress(job)).toMatchObject({ status: 'failed', reason: 'no answer in 30 s' });
  });

  test.for([
    ['its message is lost', 'QUEUE', 'lose', {}],
    ['its message comes twice', 'QUEUE', 'repeat', {}],
    ['its document cannot be stored', 'BODIES', 'fail', { method: 'put' }],
    ['the ledger cannot be reached', 'LEDGER', 'fail', { method: 'accept' }],
    ["the ledger's answer is lost", 'LEDGER', 'fail-after-commit', { method: 'accept' }],
  ] as const)('arrives once if %s', async ([, target, mode, options]) => {
    const table = await contactsIn(d1);
    const it = await d1.view(table);
    const objects = await postern.objects();
    await postern.fault(target, mode, { times: 1, ...options });
    const job = await it.start({ all: true });
    await postern.idle();
    await d1.run(`DELETE FROM ${table} WHERE id = 2`);
    await cronAfter(2 * MINUTE);
    const { status, rowCount } = await it.progress(job);
    expect(status).toBe('delivered');
    expect(it.receiver.requests.map(({ text }) => JSON.parse(text).rows.length)).toEqual([rowCount]);
    expect(await postern.objects()).toEqual(objects);
  });

  test('that could not start for ten minutes fails, and does not go out later', async () => {
    const it = await contacts(d1);
    await postern.fault('QUEUE', 'hold');
    const job = await it.start({ all: true });
    await cronAfter(9 * MINUTE);
    expect((await it.progress(job)).status).toBe('queued');
    const unnoticed = await it.start({ all: true });
    await cronAfter(2 * MINUTE);
    await pass(postern, 9 * MINUTE);
    await postern.heal();
    expect((await it.progress(unnoticed)).status).toBe('failed');
    expect(await it.progress(job)).toMatchObject({ status: 'failed', reason: expect.stringContaining('10 minutes') });
    expect(it.receiver.requests).toEqual([]);
  });

  test('fails if its destination is paused before it is read, and does not go out later', async () => {
    const it = await contacts(d1);
    await postern.fault('QUEUE', 'hold');
    const job = await it.start({ all: true });
    await postern.patch(`/destinations/${it.destination.id}`, { paused: true });
    await postern.heal();
    expect(await it.progress(job)).toMatchObject({ status: 'failed', reason: 'the destination is paused' });
    await postern.patch(`/destinations/${it.destination.id}`, { paused: false });
    await cronAfter(HOUR);
    expect(it.receiver.requests).toEqual([]);
  });

  test('whose database hangs holds up no delivery and no replay', async () => {
    const proxy = await startProxy(server.url);
    const source = await postern.post('/data-sources', { name: 'Slow', connectionString: proxy.url });
    const it = await postgres.view(await contactsIn(postgres), { dataSourceId: source.id });
    proxy.hangs = true;
    const job = await it.start({ all: true });
    await until(() => proxy.hung > 0);

    const other = await relay(postern);
    await other.send();
    await other.receiver.waitFor(1);
    await postern.post('/bulk-jobs', { action: 'replay', filter: { webhookId: other.webhook.id } });
    await other.receiver.waitFor(2);
    expect((await postern.get(`/row-sends/${job.id}`)).status).toBe('reading');
    await proxy.close();
    expect((await it.progress(job)).status).toBe('failed');
  });

  test('can be cancelled before it is read, and between attempts', async () => {
    const it = await contacts(d1, { answer: { status: 429, headers: { 'retry-after': '600' } } });
    await postern.fault('QUEUE', 'hold');
    const early = await it.start({ all: true });
    await postern.post(`/row-sends/${early.id}/cancel`);
    await postern.heal();
    const late = await it.send();
    expect(late).toMatchObject({ status: 'sending', statusCode: 429 });
    await postern.post(`/row-sends/${late.id}/cancel`);
    await cronAfter(HOUR);
    expect([await it.progress(early), await it.progress(late)]).toMatchObject([
      { status: 'cancelled' },
      { status: 'cancelled' },
    ]);
    expect(it.receiver.requests).toHaveLength(1);
  });

  test('keeps its outcome when its destination goes, and is listed for 30 days', async () => {
    const it = await contacts(d1);
    const job = await it.start({ all: true });
    await cronAfter(2 * MINUTE);
    await postern.delete(`/destinations/${it.destination.id}`);
    await cronAfter(29 * DAY);
    expect(await it.progress(job)).toMatchObject({ status: 'delivered', rowCount: 2 });
    await cronAfter(DAY);
    expect((await postern.get(`${it.path}/sends`)).data).toEqual([]);
  });

  test('gives the database 60 s, and the grid gives it 20 s', async () => {
    const proxy = await startProxy(server.url);
    const source = await postern.post('/data-sources', { name: 'Slow', connectionString: proxy.url });
    const it = await contacts(postgres, { dataSourceId: source.id });
    proxy.hangs = true;
    const job = await it.start({ all: true });
    await until(() => proxy.hung);
    const browsing = refusal('POST', `${it.path}/rows`);
    await until(() => proxy.hung === 2);
    await postern.advance(20 * SECOND);
    expect(await browsing).toBe('503 The database gave no answer in 20 s.');
    await postern.advance(20 * SECOND);
    expect((await postern.get(`/row-sends/${job.id}`)).status).toBe('reading');
    await postern.advance(20 * SECOND);
    expect(await it.progress(job)).toMatchObject({ status: 'failed', reason: 'The database gave no answer in 60 s.' });

    await proxy.close();
    expect(await refusal('POST', `${it.path}/rows`)).toMatch(/^503 The connection to .* was refused or lost/);
    expect(it.receiver.requests).toEqual([]);
  });
});

describe('a source', () => {
  const connecting = (connectionString: string) => refusal('POST', '/data-sources', { name: 'x', connectionString });

  test('keeps its password to itself', async () => {
    const { password, port } = new URL(server.url);
    const path = `/data-sources/${postgres.sourceId}`;
    const source = await postern.patch(path, { name: 'CRM', connectionString: `DATABASE_URL="${server.url}"\r\n` });
    expect(source).toMatchObject({
      type: 'postgres',
      host: '127.0.0.1',
      port: Number(port),
      connectionString: '********',
    });
    await postern.patch(path, { connectionString: source.connectionString });
    expect(await (await contacts(postgres)).sent()).toHaveLength(2);
    const everything = [
      await postern.get('/data-sources'),
      await postern.get('/audit-log'),
      await postern.d1('DB', 'SELECT * FROM data_sources'),
      await connecting(`postgres://app:${password}/x@127.0.0.1/crm`),
      postern.logs,
    ];
    expect(JSON.stringify(everything)).not.toContain(password);
  });

  test('still connects after the master key is replaced', async () => {
    const it = await contacts(postgres);
    const [before, after] = [MASTER_KEY, `${MASTER_KEY}, replaced`];
    await postern.restart({ env: { POSTERN_MASTER_KEY: after, POSTERN_PREVIOUS_MASTER_KEY: before } });
    const { masterKeyId } = await postern.get('/installation/master-keys');
    for (let cursor; cursor !== null;) {
      ({ nextCursor: cursor } = await postern.post('/installation/reseal', { masterKeyId, cursor }));
    }
    await postern.restart({ env: { POSTERN_PREVIOUS_MASTER_KEY: '' } });
    expect(await it.sent()).toHaveLength(2);
  });

  test('passes the address rules of any target', async () => {
    expect(await connecting('postgres://app:x@db.example.com/crm')).toContain('resolves to a private address');
    expect(await connecting('postgres://app:x@unknown.example.com/crm')).toContain('does not resolve');
    expect(await connecting(`${server.url}&host=db.example.com`)).toContain('must not have the option host');
  });

  test('needs TLS unless told otherwise, and tells an untrusted server nothing', async () => {
    const untrusted = await startUntrusted();
    for (const options of ['', '?sslmode=require']) {
      expect(await connecting(`postgres://app:x@127.0.0.1:${untrusted.port}/crm${options}`)).toContain(
        'certificate is not valid',
      );
    }
    expect([untrusted.sockets.length, untrusted.told]).toEqual([2, []]);
    expect(await connecting(server.url.replace('?sslmode=disable', ''))).toMatch(/^422 .*(not offer TLS|certificate)/);
  });

  test('is read-only, whatever its user may do', async () => {
    await postgres.run(`CREATE TABLE visits (id int);
      CREATE FUNCTION visit() RETURNS int LANGUAGE sql AS 'INSERT INTO visits VALUES (1) RETURNING id';
      CREATE VIEW visiting AS SELECT visit()`);
    expect(await (await postgres.view('visiting')).send()).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('read-only transaction'),
    });
    expect((await query(server.url, 'SELECT * FROM visits')).rows).toEqual([]);
  });

  test.runIf(realPostgresUrl)('needs the right password, and sees only what its user may read', async () => {
    const user = `reader_${crypto.randomUUID().slice(0, 8)}`;
    const table = await postgres.table('id int PRIMARY KEY, city text, salary int', [[1, 'Delft', 100]]);
    await postgres.run(`CREATE USER ${user} PASSWORD 'p@ss/word'; GRANT SELECT (id, city) ON ${table} TO ${user}`);
    const withPassword = (password: string) => Object.assign(new URL(server.url), { username: user, password }).href;
    expect(await connecting(withPassword('wrong'))).toContain('password authentication failed');
    const { id } = await postern.post('/data-sources', { name: 'Narrow', connectionString: withPassword('p@ss/word') });
    expect((await postern.get(`/data-sources/${id}/tables`)).data).toEqual([{ schema: 'public', name: table }]);
    expect(await (await postgres.view(table, { dataSourceId: id })).sent({ keys: [1] })).toEqual([
      { id: 1, city: 'Delft' },
    ]);
    await postgres.run(`DROP OWNED BY ${user}; DROP USER ${user}`);
  });

  test("in D1 is one that was granted to the workspace, and never Postern's own", async () => {
    const binding = (name: string, workspaceId?: string) =>
      refusal('POST', '/data-sources', { name, binding: name, workspaceId });
    const { id: staging } = await postern.post('/workspaces', { name: 'Default' });
    expect(await binding('CRM', staging)).toContain('422 binding: No D1 database CRM is granted');
    expect((await postern.get(`/d1-bindings?workspaceId=${staging}`)).data).toEqual([]);
    const it = await contacts(d1);

    await postern.restart({
      env: { POSTERN_D1_SOURCES: `DB:ws_default, LOG:ws_default, COPY:ws_default, CRM:${staging}` },
    });
    for (const own of ['DB', 'LOG', 'BODIES']) expect(await binding(own)).toContain('422 binding: No D1 database');
    const schema = await postern.d1('LOG', "SELECT sql FROM sqlite_master WHERE tbl_name = 'rollups' AND sql NOTNULL");
    await postern.d1('COPY', schema.map(({ sql }) => sql).join(';'));
    expect(await binding('COPY')).toContain("is a database of Postern's own");
    expect(await refusal('POST', `${it.path}/rows`)).toContain('409 No D1 database CRM is granted');

    await postern.post('/data-sources', { name: 'CRM', binding: 'CRM', workspaceId: staging });
    await postern.delete(`/workspaces/${staging}`);
  });
});
