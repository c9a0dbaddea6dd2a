import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Miniflare } from 'miniflare';
import { expect, onTestFinished, test } from 'vitest';
import { sharedOptions } from '../../cli/runtime/config.ts';
import { applyMigrations } from '../../cli/runtime/migrate.ts';
import { tempFolder } from '../support/lifetime.ts';

async function emptyDatabase() {
  const miniflare = new Miniflare({ ...sharedOptions(tempFolder()), d1Databases: ['DB'], modules: true, script: '' });
  onTestFinished(() => miniflare.dispose());
  const database = await miniflare.getD1Database('DB');
  const folder = tempFolder();
  return {
    database,
    add: (name, sql) => writeFileSync(join(folder, name), sql),
    apply: () => applyMigrations(database, folder),
    column: async (sql) => (await database.prepare(sql).raw()).flat(),
  };
}

test('applies each migration once, in order', async () => {
  const { add, apply, column } = await emptyDatabase();
  add(
    '0001_fill.sql',
    "INSERT INTO notes VALUES ('a;b');\n--> statement-breakpoint\nINSERT INTO notes VALUES ('c'); -- end",
  );
  add('0000_create.sql', 'CREATE TABLE notes (\n  text TEXT\n);');
  await apply();
  add('0002_more.sql', "INSERT INTO notes VALUES ('d');");
  await apply();

  expect(await column('SELECT text FROM notes')).toEqual(['a;b', 'c', 'd']);
  expect(await column('SELECT name FROM d1_migrations ORDER BY id')).toEqual([
    '0000_create.sql',
    '0001_fill.sql',
    '0002_more.sql',
  ]);
});

test('a migration that fails halfway leaves nothing behind', async () => {
  const { add, apply, column } = await emptyDatabase();
  add('0000_broken.sql', 'CREATE TABLE notes (text TEXT);\nINSERT INTO nowhere VALUES (1);');

  await expect(apply()).rejects.toThrow(/0000_broken.sql failed.*no such table: nowhere/);
  expect(await column("SELECT name FROM sqlite_master WHERE name = 'notes'")).toEqual([]);
  expect(await column('SELECT name FROM d1_migrations')).toEqual([]);
});

test('refuses data that a later version has migrated', async () => {
  const { database, apply } = await emptyDatabase();
  await apply();
  await database.prepare("INSERT INTO d1_migrations (name) VALUES ('0099_later.sql')").run();
  await expect(apply()).rejects.toThrow('no migration 0099_later.sql');
});
