// Drops rows before the log's database fills: the oldest of the workspace with the most events. Troubled events stay.
import { and, between, eq, inArray, sql } from 'drizzle-orm';
import { storageLimits } from '../../core/limits.ts';
import { rollupSpansMs } from '../../core/log/rollups.ts';
import { loggedEvents as events, minuteCounts, rollups } from '../../core/tables/log.ts';
import { type WorkspaceRow, workspaces } from '../../core/tables/settings.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../core/units.ts';
import { logBytes, logDb, settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { readSums } from '../log/sums.ts';
import { dropOldLogTables } from './log-upkeep.ts';
import { DELETES_PER_TICK, ROWS_PER_DELETE } from './purge.ts';

const MOST_DELETES = 5 * DELETES_PER_TICK;

const hourOf = (time: number) => time - (time % HOUR_MS);

/** From the rollups, since counting the rows of a full log would take longer than D1 allows. */
async function eventsIn(env: Env, workspace: WorkspaceRow, now: number) {
  const from = hourOf(now - workspace.deliveryDays * DAY_MS);
  const to = hourOf(now) + HOUR_MS;
  const { rows, rollingUp } = await readSums(env, workspace.id, {}, { from, to, intervalMs: to - from }, now);
  await rollingUp;
  return rows.find(({ name }) => name === 'accepted')?.amount ?? 0;
}

/** Gives how many rows went. Their counts go too, so that a row which is sent again is not counted twice. */
async function dropOldest(env: Env, workspaceId: string) {
  const log = logDb(env);
  const droppable = and(eq(events.workspaceId, workspaceId), sql`${events.troubled} = 0`);
  const query = log.select({ id: events.id, receivedAt: events.receivedAt }).from(events);
  const oldest = await query.where(droppable).orderBy(events.id).limit(ROWS_PER_DELETE);
  const [first, last] = [oldest[0], oldest.at(-1)];
  if (!first || !last) return 0;

  // Recorded first, so that no crash leaves a gap that lists do not report.
  await settingsDb(env)
    .update(workspaces)
    .set({ logDroppedBefore: sql`max(${workspaces.logDroppedBefore}, ${last.receivedAt + 1})` })
    .where(eq(workspaces.id, workspaceId));
  const from = hourOf(first.receivedAt);
  const endedMinutes = between(minuteCounts.startsAt, from, last.receivedAt - MINUTE_MS);
  const spans = and(
    inArray(rollups.spanMs, Object.values(rollupSpansMs)),
    between(rollups.startsAt, from, last.receivedAt),
  );
  await log.batch([
    log.delete(events).where(and(droppable, between(events.id, first.id, last.id))),
    log.delete(minuteCounts).where(and(eq(minuteCounts.workspaceId, workspaceId), endedMinutes)),
    log.delete(rollups).where(and(eq(rollups.workspaceId, workspaceId), spans)),
  ]);
  return oldest.length;
}

export async function makeRoomInLog(env: Env, now: number) {
  const isFull = async () => (await logBytes(env)) > storageLimits.logFullBytes;
  // The tables of older versions are of no use, so they go first.
  for (let deletes = 0; ; deletes += DELETES_PER_TICK) {
    if (deletes >= MOST_DELETES || !(await isFull())) return;
    if (await dropOldLogTables(env)) break;
  }

  const sizes: { id: string; events: number }[] = [];
  for (const workspace of await settingsDb(env).select().from(workspaces))
    sizes.push({ id: workspace.id, events: await eventsIn(env, workspace, now) });
  for (let deletes = 0; deletes < MOST_DELETES && (await isFull());) {
    const [heaviest] = sizes.sort((a, b) => b.events - a.events);
    if (!heaviest) return;
    const dropped = await dropOldest(env, heaviest.id);
    heaviest.events -= dropped;
    if (dropped === 0) sizes.shift();
    else deletes += 1;
  }
}
