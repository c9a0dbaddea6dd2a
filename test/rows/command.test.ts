// From an operator's file to a receiver, with `postern serve` and the commands alone.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { asAdmin, fileWith, runCommand } from '../cli/command.ts';
import { startReceiver, startServe } from '../support/index.ts';
import { spawnServe } from '../support/serve.ts';

const DUMP = `\uFEFFPRAGMA foreign_keys=OFF;\r
BEGIN TRANSACTION;\r
CREATE TABLE contacts (id INTEGER PRIMARY KEY, city TEXT, note TEXT);\r
INSERT INTO contacts VALUES (1, 'Utrecht', 'a;b'), (9007199254740993, 'Delft', NULL), (3, NULL, char(27) || '[2J');\r
COMMIT;\r
`;

const env = { POSTERN_D1_SOURCES: 'CRM:ws_default' };

function commandsOn(serve) {
  const run = (args: string[], input?: string) => runCommand(args, { env: asAdmin(serve), input });
  const succeed = async (...args: string[]) => {
    const { code, out, err } = await run(args);
    expect(code, `It printed: ${err}`).toBe(0);
    return out;
  };
  return { run, succeed };
}

test('rows go from an SQL dump to a destination, and an SQLite file serves as well', async () => {
  const serve = await startServe({ env, args: ['--d1', `CRM=${fileWith('crm.sql', DUMP)}`] });
  const receiver = await startReceiver((_, index) => (index === 1 ? { status: 400, body: 'no such list' } : 200));
  const { run, succeed } = commandsOn(serve);
  await succeed('sources', 'create', 'crm', '--d1', 'CRM');
  await succeed('views', 'create', 'crm', 'contacts');
  expect(await succeed('views', 'add-destination', 'contacts', receiver.url)).toContain('whsec_');

  const notUtrecht = ['contacts', '--where', 'city != Utrecht'];
  const table = await succeed('rows', 'list', ...notUtrecht);
  expect(table).toMatch(/^3 +- +\\u001b\[2J\n9007199254740993 +Delft/m);
  expect(await run(['rows', 'send', ...notUtrecht])).toMatchObject({
    code: 2,
    err: expect.stringContaining('Send 2 rows of contacts where city is not Utrecht to '),
  });
  const ofKeys = await run(['rows', 'send', 'contacts', '--key', '3', '--key', '404']);
  expect(ofKeys.err).toContain('Send 1 row of contacts, from the 2 keys given, to ');
  expect(await succeed('rows', 'send', ...notUtrecht, '--yes')).toMatch(/Status +delivered\nRows +2/);
  expect(receiver.requests[0].text).toContain('{"id":9007199254740993,"city":"Delft","note":null}]');

  const failed = await run(['rows', 'send', 'contacts', '--keys-from', '-', '--yes'], '\uFEFF1\r\n77\r\n\r\n');
  expect(failed).toMatchObject({ code: 1, out: expect.stringMatching(/1 row: "77".*no such list/s) });
  expect(await succeed('rows', 'resend', /send_\w+/.exec(failed.out)![0])).toContain('delivered');
  await serve.stop();

  const folder = join(serve.dataDir, 'd1', 'miniflare-D1DatabaseObject');
  const holdsContacts = (name: string) => readFileSync(join(folder, name)).includes('CREATE TABLE contacts');
  const file = join(folder, readdirSync(folder).find(holdsContacts)!.replace(/-wal$/, ''));
  const second = await startServe({ env, args: ['--d1', `CRM=${file}`] });
  const { id } = await second.post('/data-sources', { name: 'crm', binding: 'CRM' });
  expect((await second.get(`/data-sources/${id}/tables`)).data).toEqual([{ schema: null, name: 'contacts' }]);
}, 180_000);

test.for([
  ['CRM:Default', 'CRM=crm.sql', 'not a grant such as CRM:ws_default'],
  ['CRM:ws_default', 'crm.sql', '--d1 takes NAME=FILE'],
  ['CRM:ws_default', 'SHOP=crm.sql', 'No workspace may read SHOP'],
  ['CRM:ws_default', 'CRM=missing.sql', 'missing.sql could not be loaded'],
])('serve refuses %s with --d1 %s', async ([grant, option, message]) => {
  const serve = spawnServe({ env: { POSTERN_D1_SOURCES: grant }, args: ['--d1', option] });
  expect([await serve.exited, serve.output]).toEqual([2, expect.stringContaining(message)]);
});
