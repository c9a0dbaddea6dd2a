import { and, eq, lt, sql } from 'drizzle-orm';
import { sqliteTable } from 'drizzle-orm/sqlite-core';
import { eventIdFloor } from '../../core/ids.ts';
import { searchLimits, storageLimits } from '../../core/limits.ts';
import { rollupSpansMs } from '../../core/log/rollups.ts';
import { loggedEvents as events, minuteCounts, rollups } from '../../core/tables/log.ts';
import type { WorkspaceRow } from '../../core/tables/settings.ts';
import { DAY_MS } from '../../core/units.ts';
import { logDb } from '../database.ts';
import type { Env } from '../env.ts';
import { deleteMany, deleteSome, DELETES_PER_TICK } from './purge.ts';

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

/** The log's tables up to 0.2.0. Dropping a large table at once would take longer than D1 allows. */
export async function dropOldLogTables(env: Env) {
  const query = sql`SELECT name FROM sqlite_master WHERE type = 'table' AND name IN ('events', 'rollups')`;
  for (const { name } of await logDb(env).all<{ name: string }>(query)) {
    const table = sqliteTable(name, {});
    if (await deleteMany(logDb(env), table, sql`true`)) await logDb(env).run(sql`DROP TABLE ${table}`);
  }
}

/** Drops the oldest rows before the database fills. Their events stay readable by id, and the troubled stay listed. */
export async function makeRoomInLog(env: Env) {
  let { size_after: bytes } = (await logDb(env).run(sql`SELECT 1`)).meta;
  for (let deletes = 0; bytes > storageLimits.logFullBytes && deletes < 5 * DELETES_PER_TICK; deletes++) {
    const { changes, size_after: after } = await deleteSome(logDb(env), events, sql`${events.troubled} = 0`);
    if (changes === 0) return;
    bytes = after;
  }
}
