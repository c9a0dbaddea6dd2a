import { and, eq, getTableColumns, inArray, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import { type LoggedEvent, type LoggedRollup, loggedEvents, rollups } from '../../core/tables/log.ts';

type Table = typeof loggedEvents | typeof rollups;

export interface LogBatch {
  webhookId: string;
  events: LoggedEvent[];
  goneEventIds: string[];
  rollups: LoggedRollup[];
}

/** All rows travel as one JSON parameter, since D1 takes at most 100. Only a higher stamp replaces a row. */
function upsert(log: D1Database, table: Table, rows: object[]) {
  const columns = Object.entries(getTableColumns(table));
  const values = sql.raw(columns.map(([key]) => `value ->> '${key}'`).join());
  const key =
    table === rollups
      ? [rollups.webhookId, rollups.spanMs, rollups.startsAt]
      : [loggedEvents.webhookId, loggedEvents.id];
  return drizzle(log)
    .insert(table)
    .select(sql`SELECT ${values} FROM json_each(${JSON.stringify(rows)}) WHERE true`)
    .onConflictDoUpdate({
      target: key,
      set: Object.fromEntries(columns.map(([name, column]) => [name, sql.raw(`excluded.${column.name}`)])),
      setWhere: sql`excluded.stamp > ${table.stamp}`,
    });
}

export async function writeLog(log: D1Database, batch: LogBatch) {
  const gone = sql`(SELECT value FROM json_each(${JSON.stringify(batch.goneEventIds)}))`;
  const db = drizzle(log);
  await db.batch([
    upsert(log, loggedEvents, batch.events),
    upsert(log, rollups, batch.rollups),
    db.delete(loggedEvents).where(and(eq(loggedEvents.webhookId, batch.webhookId), inArray(loggedEvents.id, gone))),
  ]);
}

const PURGE_ROWS = 1000;

/** Deletes some of a webhook's rows, and says whether any may be left. */
export async function purgeLog(log: D1Database, webhookId: string): Promise<boolean> {
  const db = drizzle(log);
  const some = (table: Table) =>
    db
      .delete(table)
      .where(sql`rowid IN (SELECT rowid FROM ${table} WHERE webhook_id = ${webhookId} LIMIT ${PURGE_ROWS})`);
  const results = await db.batch([some(loggedEvents), some(rollups)]);
  return results.some(({ meta }) => meta.changes >= PURGE_ROWS);
}
