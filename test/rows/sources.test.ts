// Connecting a database, and what happens when it changes or hangs.
import { describe, expect, test } from 'vitest';
import { until } from '../support/index.ts';
import { relay, SECOND } from '../support/scenario.ts';
import { useDatabases } from './databases.ts';
import { query, realPostgresUrl } from './postgres.ts';
import { startProxy, startUntrusted } from './servers.ts';

const MASTER_KEY = 'a made-up master key that is long enough to be taken';

const { postern, refusal, server, both, d1, postgres } = useDatabases({
  env: { POSTERN_MASTER_KEY: MASTER_KEY },
  names: { 'db.example.com': ['10.0.0.7'] },
});

describe.for(both)('$kind', (db) => {
  test('a table that has changed says so, and its view can be mended', async () => {
    const table = await db.contacts();
    const it = await db.view(table);
    await db.run(`ALTER TABLE ${table} DROP COLUMN score; ALTER TABLE ${table} ADD COLUMN secret TEXT`);
    const changed = /table has changed.*"score" is not a column/;
    expect(await refusal('POST', `${it.path}/rows`, {})).toMatch(changed);
    expect(await it.send()).toMatchObject({ status: 'failed', reason: expect.stringMatching(changed) });
    await postern.patch(it.path, { columns: ['city', 'id'] });
    expect(await it.sent({ keys: [1] })).toEqual([{ city: 'Utrecht', id: 1 }]);
    await db.run(`DROP TABLE ${table}`);
    expect(await refusal('POST', `${it.path}/rows`, {})).toContain(`409 The table ${table} is gone`);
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
    expect(await (await postgres.contactsView()).sent()).toHaveLength(2);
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
    const it = await postgres.contactsView();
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

  test('that hangs holds up no delivery and no replay', async () => {
    const proxy = await startProxy(server.url);
    const source = await postern.post('/data-sources', { name: 'Slow', connectionString: proxy.url });
    const it = await postgres.view(await postgres.twoContacts(), { dataSourceId: source.id });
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

  test('has 60 s to answer a send, and 20 s to answer the grid', async () => {
    const proxy = await startProxy(server.url);
    const source = await postern.post('/data-sources', { name: 'Slow', connectionString: proxy.url });
    const it = await postgres.contactsView({ dataSourceId: source.id });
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
    const it = await d1.contactsView();

    await postern.restart({
      env: { POSTERN_D1_SOURCES: `DB:ws_default, LOG:ws_default, COPY:ws_default, CRM:${staging}` },
    });
    for (const own of ['DB', 'LOG', 'BODIES']) expect(await binding(own)).toContain('422 binding: No D1 database');
    const schema = await postern.d1(
      'LOG',
      "SELECT sql FROM sqlite_master WHERE tbl_name = 'event_index' AND sql NOTNULL",
    );
    await postern.d1('COPY', schema.map(({ sql }) => sql).join(';'));
    expect(await binding('COPY')).toContain("is a database of Postern's own");
    expect(await refusal('POST', `${it.path}/rows`)).toContain('409 No D1 database CRM is granted');

    await postern.post('/data-sources', { name: 'CRM', binding: 'CRM', workspaceId: staging });
    await postern.delete(`/workspaces/${staging}`);
  });
});
