import { and, eq, getTableColumns, inArray, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import { loggedEvents, rollups } from '../../core/tables/log.ts';

type Table = typeof loggedEvents | typeof rollups;

export interface LogBatch {
  webhookId: string;
  /** Each from `encodeRow`, as are the rollups. */
  events: string[];
  goneEventIds: string[];
  rollups: string[];
}

/** A JSON list in the order of the table's columns, which SQLite takes apart sooner than an object. */
export const encodeRow = <T extends Table>(table: T, row: T['$inferSelect']) =>
  JSON.stringify(Object.keys(getTableColumns(table)).map((key) => row[key as keyof typeof row]));

/** All rows travel as one JSON parameter, since D1 takes at most 100. Only a higher stamp replaces a row. */
function upsert(log: D1Database, table: Table, rows: string[]) {
  const columns = Object.entries(getTableColumns(table));
  const values = sql.raw(columns.map((_, index) => `value ->> ${index}`).join());
  const key =
    table === rollups
      ? [rollups.webhookId, rollups.spanMs, rollups.startsAt]
      : [loggedEvents.webhookId, loggedEvents.id];
  return drizzle(log)
    .insert(table)
    .select(sql`SELECT ${values} FROM json_each(${`[${rows.join()}]`}) WHERE true`)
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
