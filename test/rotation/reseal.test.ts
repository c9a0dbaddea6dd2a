import { expect, test } from 'vitest';
import { masterKeyId, sealedPrefix } from '../../core/secrets/master-key.ts';
import { type Postern, startPostern } from '../support/index.ts';
import { send, times } from '../support/scenario.ts';
import { webhookWithSecrets } from './secrets.ts';

const [OLD, NEXT] = ['old', 'next'].map((word) => word.repeat(12));
const [oldId, nextId] = await Promise.all([OLD, NEXT].map(masterKeyId));
const start = () => startPostern({ env: { POSTERN_MASTER_KEY: OLD } });
const useKeys = (postern: Postern, current: string, previous = '') =>
  postern.restart({ env: { POSTERN_MASTER_KEY: current, POSTERN_PREVIOUS_MASTER_KEY: previous } });
const step = (postern: Postern, cursor?: string) =>
  postern.post('/installation/reseal', { masterKeyId: nextId, cursor });

async function pass(postern: Postern, afterStep?: () => Promise<unknown>) {
  const tally = { resealed: 0, unreadable: 0 };
  for (let cursor; cursor !== null; await afterStep?.()) {
    const done = await step(postern, cursor);
    tally.resealed += done.resealed;
    tally.unreadable += done.unreadable;
    cursor = done.nextCursor;
  }
  return tally;
}

const TABLES =
  "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'";

/** Looks through every value of every table, whatever its column is called. */
async function tablesUnderOldKey(postern: Postern) {
  const stores = {
    DB: (sql) => postern.d1('DB', sql),
    LOG: (sql) => postern.d1('LOG', sql),
    ledger: postern.ledgerSql,
  };
  const tables = new Set<string>();
  for (const [store, query] of Object.entries(stores)) {
    for (const name of new Set<string>((await query(TABLES)).map((table) => table.name))) {
      const values = (await query(`SELECT * FROM "${name}"`)).flatMap(Object.values);
      if (values.some((value) => String(value).includes(sealedPrefix(oldId)))) tables.add(`${store}.${name}`);
    }
  }
  return [...tables];
}

/** A row in each table with a sealed column that has none yet, so that a new table is tested from its first day. */
async function fillSealedTables(postern: Postern) {
  const [{ sealed }] = await postern.d1('DB', 'SELECT sealed FROM signing_secrets');
  const tables = new Set<string>();
  for (const store of ['DB', 'LOG'] as const) {
    for (const { name } of await postern.d1(store, TABLES)) {
      const columns = await postern.d1(store, `PRAGMA table_info("${name}")`);
      if (!columns.some((column) => /sealed/i.test(column.name))) continue;
      tables.add(`${store}.${name}`);
      if ((await postern.d1(store, `SELECT 1 FROM "${name}"`)).length > 0) continue;
      const references = await postern.d1(store, `PRAGMA foreign_key_list("${name}")`);
      const values = columns.map((column) => {
        const parent = references.find(({ from }) => from === column.name);
        if (parent) return `(SELECT "${parent.to}" FROM "${parent.table}")`;
        return /sealed/i.test(column.name) ? `'${sealed}'` : column.type === 'TEXT' ? "'{}'" : '0';
      });
      await postern.d1(store, `INSERT INTO "${name}" VALUES (${values.join()})`);
    }
  }
  return [...tables];
}

test('one pass leaves nothing under the old key, in any table or ledger, and events flow all the while', async () => {
  const postern = await start();
  // More ledgers, rows and kept calls than one step takes.
  const [expectRelay, ...others] = await times(7, () => webhookWithSecrets(postern));
  await times(40, (n) => postern.post('/signing-secrets', { name: `spare ${n}`, secret: 'made up' }));
  const held = await postern.post('/webhooks', { name: 'held', verification: { provider: 'gitlab', secret: 'wrong' } });
  for (let n = 0; n < 30; n++) await send(held.url, { n }, { 'x-gitlab-token': 'right' });
  const sealedTables = await fillSealedTables(postern);
  expect(await tablesUnderOldKey(postern)).toEqual(expect.arrayContaining([...sealedTables, 'ledger.arrivals']));

  await useKeys(postern, NEXT, OLD);
  expect(await postern.get('/installation/master-keys')).toEqual({ masterKeyId: nextId, previousMasterKeyId: oldId });
  expect((await pass(postern, expectRelay)).unreadable).toBe(0);
  expect(await tablesUnderOldKey(postern)).toEqual([]);
  expect(await pass(postern)).toEqual({ resealed: 0, unreadable: 0 });

  await useKeys(postern, NEXT);
  for (const expectOther of others) await expectOther();
  await postern.patch(`/webhooks/${held.id}`, { verification: { secret: 'right' } });
  await postern.post(`/webhooks/${held.id}/verify-again`, { release: true });
  await postern.idle();
  expect((await postern.get(`/events?webhookId=${held.id}&status=stored`)).data).toHaveLength(30);
});

test('a pass that failed halfway is finished by the next, which counts and keeps what no key opens', async () => {
  const postern = await start();
  const expectRelay = await webhookWithSecrets(postern);
  const { id } = await postern.post('/signing-secrets', { name: 'lost', secret: 'made up' });
  await postern.d1('DB', `UPDATE signing_secrets SET sealed = 'v1.00000000.AAAA' WHERE id = '${id}'`);

  const refusal = async (keyId, options?) =>
    (await postern.api('POST', '/installation/reseal', { masterKeyId: keyId }, options)).body.error.message;
  const { key } = await postern.post('/api-keys', { name: 'ci', scopes: ['webhooks:write'] });
  expect(await refusal(oldId, { key })).toBe('This needs the admin key.');
  expect(await refusal(oldId)).toBe('POSTERN_PREVIOUS_MASTER_KEY is not set.');
  expect(await refusal(nextId)).toContain(`The master key here has the id ${oldId}`);

  await useKeys(postern, NEXT, OLD);
  await expectRelay();
  await postern.fault('LEDGER', 'fail', { method: 'configure' });
  await expect(pass(postern)).rejects.toThrow('503');
  await expectRelay();
  await postern.heal();
  expect(await pass(postern)).toEqual({ resealed: 1, unreadable: 1 });
  expect(await tablesUnderOldKey(postern)).toEqual([]);
  expect(await postern.d1('DB', `SELECT sealed FROM signing_secrets WHERE id = '${id}'`)).toEqual([
    { sealed: 'v1.00000000.AAAA' },
  ]);
});
