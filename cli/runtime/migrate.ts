import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CliError, messageOf } from '../errors.ts';
import { packagePath } from '../package-path.ts';
import { config, sharedOptions, workerOptions } from './config.ts';

/** What migrating needs of D1. */
interface Database {
  prepare(sql: string): Statement;
  batch(statements: Statement[]): Promise<unknown>;
}

interface Statement {
  bind(...values: unknown[]): Statement;
  run(): Promise<{ results: { name: string }[] }>;
}

// The table that `wrangler d1 migrations apply` keeps.
const CREATE_TABLE = `CREATE TABLE IF NOT EXISTS d1_migrations(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE,
  applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL
)`;

export async function applyMigrations(database: Database, folder: string) {
  const { results } = await database.prepare(`${CREATE_TABLE}; SELECT name FROM d1_migrations`).run();
  const applied = results.map((row) => row.name);
  const names = readdirSync(folder).filter((name) => name.endsWith('.sql'));

  const unknown = applied.find((name) => !names.includes(name));
  if (unknown) {
    throw new CliError(`The data folder is from another version of Postern: this one has no migration ${unknown}.`);
  }

  for (const name of names.filter((name) => !applied.includes(name)).sort()) {
    const sql = `${readFileSync(join(folder, name), 'utf8')}\nINSERT INTO d1_migrations (name) VALUES (?)`;
    // A batch is one transaction, so a migration and its record commit together.
    await database.batch([database.prepare(sql).bind(name)]).catch((error: unknown) => {
      throw new CliError(`Migration ${name} failed and was undone: ${messageOf(error)}`);
    });
  }
}

/** Runs in a runtime of its own, so that no request or alarm can meet a table that is not there yet. */
export async function migrate(dataDir: string) {
  const { Miniflare } = await import('miniflare');
  const { d1Databases } = workerOptions;
  const miniflare = new Miniflare({ ...sharedOptions(dataDir), d1Databases, modules: true, script: '' });
  try {
    for (const { binding, migrations_dir } of config.d1_databases) {
      // One without migrations is the operator's, bound as a data source.
      if (migrations_dir) await applyMigrations(await miniflare.getD1Database(binding), packagePath(migrations_dir));
    }
  } finally {
    await miniflare.dispose();
  }
}
