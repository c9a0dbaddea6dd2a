import { and, eq, lt, sql } from 'drizzle-orm';
import { eventIdFloor } from '../../core/ids.ts';
import { storageLimits } from '../../core/limits.ts';
import { FINE_ROLLUPS_KEPT_MS, rollupSpansMs } from '../../core/rollups.ts';
import { loggedEvents as events, rollups } from '../../core/tables/log.ts';
import type { WorkspaceRow } from '../../core/tables/settings.ts';
import { DAY_MS } from '../../core/units.ts';
import { logDb } from '../database.ts';
import type { Env } from '../env.ts';
import { deleteMany, deleteSome, DELETES_PER_TICK } from './purge.ts';

export async function expireLog(env: Env, workspace: WorkspaceRow, now: number) {
  const cutoff = now - workspace.deliveryDays * DAY_MS;
  const old = and(lt(events.id, eventIdFloor(cutoff)), lt(events.endedAt, cutoff));
  await deleteMany(logDb(env), events, and(eq(events.workspaceId, workspace.id), old));
  const spans = [
    [rollupSpansMs.fine, now - FINE_ROLLUPS_KEPT_MS],
    [rollupSpansMs.coarse, cutoff],
  ] as const;
  for (const [spanMs, before] of spans) {
    const past = and(eq(rollups.spanMs, spanMs), lt(rollups.startsAt, before - spanMs));
    await deleteMany(logDb(env), rollups, and(eq(rollups.workspaceId, workspace.id), past));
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
