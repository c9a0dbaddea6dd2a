import { and, eq, inArray, lt, sql } from 'drizzle-orm';
import { type SQLiteTable, sqliteTable } from 'drizzle-orm/sqlite-core';
import { eventIdFloor } from '../../core/ids.ts';
import { searchLimits } from '../../core/limits.ts';
import { rollupSpansMs } from '../../core/log/rollups.ts';
import { loggedEvents as events, minuteCounts, rollups } from '../../core/tables/log.ts';
import { webhooks, type WorkspaceRow } from '../../core/tables/settings.ts';
import { DAY_MS } from '../../core/units.ts';
import { purgeLog } from '../../durable-objects/log/writer.ts';
import { listOf, logDb, settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { DELETED_WEBHOOKS_ROUND } from '../log/rebuild.ts';
import { deleteMany, DELETES_PER_TICK } from './purge.ts';
import { stepRound } from './rounds.ts';

export async function expireLog(env: Env, workspace: WorkspaceRow, now: number) {
  const cutoff = now - workspace.deliveryDays * DAY_MS;
  const old = and(lt(events.id, eventIdFloor(cutoff)), lt(events.endedAt, cutoff));
  await deleteMany(logDb(env), events, and(eq(events.workspaceId, workspace.id), old));
  const counted = and(eq(minuteCounts.workspaceId, workspace.id), lt(minuteCounts.startsAt, cutoff));
  await deleteMany(logDb(env), minuteCounts, counted);
  const spans = [
    [rollupSpansMs.minute, Math.max(cutoff, now - searchLimits.minuteCountDays * DAY_MS)],
    [rollupSpansMs.hour, cutoff],
  ] as const;
  for (const [spanMs, before] of spans) {
    const past = and(eq(rollups.spanMs, spanMs), lt(rollups.startsAt, before - spanMs));
    await deleteMany(logDb(env), rollups, and(eq(rollups.workspaceId, workspace.id), past));
  }
}

/** The log's tables up to 0.2.0. Dropping a large one at once would take longer than D1 allows. Says whether they are gone. */
export async function dropOldLogTables(env: Env) {
  const query = sql`SELECT name FROM sqlite_master WHERE type = 'table' AND name IN ('events', 'rollups')`;
  for (const { name } of await logDb(env).all<{ name: string }>(query)) {
    const table = sqliteTable(name, {});
    if (!(await deleteMany(logDb(env), table, sql`true`))) return false;
    await logDb(env).run(sql`DROP TABLE ${table}`);
  }
  return true;
}

const WEBHOOKS_PER_TICK = 500;

/** Hops from one webhook to the next in the indexes. Any webhook with rollups also has rows in one of these tables. */
async function loggedWebhookIds(env: Env, after: string) {
  const nextIn = (table: SQLiteTable) => sql`SELECT min(webhook_id) AS next FROM ${table} WHERE webhook_id > found.id`;
  const rows = await logDb(env).all<{ id: string }>(
    sql`WITH RECURSIVE found (id) AS (
          SELECT ${after} UNION ALL
          SELECT (SELECT min(next) FROM (${nextIn(events)} UNION ALL ${nextIn(minuteCounts)}))
          FROM found WHERE id IS NOT NULL LIMIT ${WEBHOOKS_PER_TICK + 1})
        SELECT id FROM found WHERE id > ${after}`,
  );
  return rows.map(({ id }) => id);
}

/** A restore brings back the rows of webhooks that were deleted since, and they have no ledger left to remove them. */
export const purgeDeletedWebhooks = (env: Env, now: number) =>
  stepRound(env, DELETED_WEBHOOKS_ROUND, Infinity, now, async (start) => {
    const ids = await loggedWebhookIds(env, start);
    const query = settingsDb(env).select({ id: webhooks.id }).from(webhooks);
    const existing = new Set((await query.where(inArray(webhooks.id, listOf(ids)))).map(({ id }) => id));
    let deletes = 0;
    for (const [index, id] of ids.entries()) {
      while (!existing.has(id) && (await purgeLog(env.LOG, id))) {
        if (++deletes === DELETES_PER_TICK) return ids[index - 1] ?? start;
      }
    }
    return ids[WEBHOOKS_PER_TICK - 1];
  });
