import { and, desc, getTableName, lt, type SQL } from 'drizzle-orm';
import type { SQLiteColumn, SQLiteTable } from 'drizzle-orm/sqlite-core';
import { type Page, toPage } from '../../core/api/common.ts';
import { badCursor } from '../../core/api/cursor.ts';
import type { PrincipalContext } from '../auth/context.ts';

const ID_PREFIXES = {
  api_keys: 'key',
  audit_entries: 'aud',
  bulk_jobs: 'bulk',
  credentials: 'cred',
  data_sources: 'src',
  links: 'inv',
  members: 'mem',
  organizations: 'org',
  row_sends: 'send',
  signing_secrets: 'sec',
  views: 'view',
  webhooks: 'wh',
  workspaces: 'ws',
};

type PagedTable = SQLiteTable & { id: SQLiteColumn; _: { name: keyof typeof ID_PREFIXES } };

export function olderThan(table: PagedTable, cursor: string | undefined) {
  if (!cursor) return undefined;
  const ownIds = new RegExp(`^${ID_PREFIXES[getTableName(table)]}_([0-9a-v]{27}|default)$`);
  if (!ownIds.test(cursor)) throw badCursor();
  return lt(table.id, cursor);
}

/** One page of a table in `DB` whose ids sort by age. */
export async function newestFirst<Table extends PagedTable>(
  { db, query: { cursor, limit } }: PrincipalContext & { query: { cursor?: string; limit: number } },
  table: Table,
  where: SQL | undefined,
): Promise<Page<Table['$inferSelect']>> {
  const rows = await db
    .select()
    .from(table as SQLiteTable)
    .where(and(where, olderThan(table, cursor)))
    .orderBy(desc(table.id))
    .limit(limit + 1);
  return toPage(rows as { id: string }[], limit) as Page<Table['$inferSelect']>;
}
