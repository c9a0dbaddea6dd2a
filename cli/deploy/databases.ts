import { readdirSync } from 'node:fs';
import { SEALED_TABLES_SQL } from '../../core/secrets/master-key.ts';
import { CliError } from '../errors.ts';
import type { Account } from './account.ts';
import type { Database } from './config.ts';

const NO_DATABASE_CODES = [7404];

export async function findDatabaseId(account: Account, { binding, database_id, database_name }: Database) {
  const wanted = database_id ?? database_name;
  if (!wanted) throw new CliError(`The database ${binding} needs a database_name or a database_id.`, 'invalid');
  const path = `/d1/database/${encodeURIComponent(wanted)}`;
  // One that is given by its id must be there.
  return (await account.ask<{ uuid: string }>(path, { absent: database_id ? [] : NO_DATABASE_CODES }))?.uuid;
}

/** The `name` of each row that a query gives. */
async function names(account: Account, id: string, sql: string) {
  const replies = await account.ask<{ results: { name: string }[] }[]>(`/d1/database/${id}/query`, { body: { sql } });
  return replies?.flatMap(({ results }) => results.map(({ name }) => name)) ?? [];
}

async function appliedMigrations(account: Account, id: string, database: Database) {
  const { database_name, migrations_table = 'd1_migrations' } = database;
  const own = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf_*'";
  const tables = await names(account, id, `${own} AND name NOT GLOB 'sqlite_*'`);
  if (tables.includes(migrations_table)) return names(account, id, `SELECT name FROM "${migrations_table}"`);
  if (tables.length === 0) return [];
  throw new CliError(
    `The database ${database_name} holds tables that are not Postern's. Choose another --name.`,
    'conflict',
  );
}

export async function pendingMigrations(account: Account, database: Database): Promise<string[]> {
  const { database_id, database_name, migrations_dir } = database;
  if (!migrations_dir) return [];
  const known = readdirSync(migrations_dir).filter((name) => name.endsWith('.sql'));
  const applied = database_id ? await appliedMigrations(account, database_id, database) : [];
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    const cause = `The database ${database_name} has the migration ${unknown}, which this version of Postern lacks.`;
    throw new CliError(`${cause} Deploy a later version.`, 'conflict');
  }
  return known.filter((name) => !applied.includes(name));
}

/** The ids of the master keys under which the database holds secrets. */
export async function storedKeyIds(account: Account, { database_id: id }: Database) {
  if (!id) return [];
  const tables = await names(account, id, SEALED_TABLES_SQL);
  const idsIn = (table: string) =>
    names(account, id, `SELECT DISTINCT substr(sealed, 4, 8) AS name FROM "${table}" WHERE sealed IS NOT NULL`);
  return (await Promise.all(tables.map(idsIn))).flat();
}
