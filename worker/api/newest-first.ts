import { and, desc, lt, type SQL } from 'drizzle-orm';
import type { SQLiteColumn, SQLiteTable } from 'drizzle-orm/sqlite-core';
import { type Page, toPage } from '../../core/api/common.ts';
import type { Asking } from './operation.ts';

/** One page of a table in `DB` whose ids sort by age. */
export async function newestFirst<Table extends SQLiteTable & { id: SQLiteColumn }>(
  { db, query: { cursor, limit } }: Asking & { query: { cursor?: string; limit: number } },
  table: Table,
  where: SQL | undefined,
): Promise<Page<Table['$inferSelect']>> {
  const rows = await db
    .select()
    .from(table as SQLiteTable)
    .where(and(where, cursor ? lt(table.id, cursor) : undefined))
    .orderBy(desc(table.id))
    .limit(limit + 1);
  return toPage(rows as { id: string }[], limit) as Page<Table['$inferSelect']>;
}
