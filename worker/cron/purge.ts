import { type SQL, sql } from 'drizzle-orm';
import type { DrizzleD1Database } from 'drizzle-orm/d1';
import { getTableConfig, type SQLiteTable } from 'drizzle-orm/sqlite-core';

/** D1 has one thread, so a purge goes in pieces between which other writes fit. */
export const ROWS_PER_DELETE = 1000;
export const DELETES_PER_TICK = 20;

async function deleteSome(db: DrizzleD1Database, table: SQLiteTable, where: SQL | undefined) {
  const columns = getTableConfig(table).primaryKeys[0]?.columns;
  const key = columns ? sql.join(columns, sql`, `) : sql`rowid`;
  const some = sql`(${key}) IN (SELECT ${key} FROM ${table} WHERE ${where} LIMIT ${ROWS_PER_DELETE})`;
  return (await db.delete(table).where(some)).meta;
}

/** Says whether it has deleted all of them. */
export async function deleteMany(db: DrizzleD1Database, table: SQLiteTable, where: SQL | undefined) {
  for (let deletes = 0; deletes < DELETES_PER_TICK; deletes++) {
    if ((await deleteSome(db, table, where)).changes < ROWS_PER_DELETE) return true;
  }
  return false;
}
