// Once a minute: finishes what a crash left, and does the upkeep that belongs to no single ledger.
import { and, eq, gt, lt, sql } from 'drizzle-orm';
import { searchLimits } from '../../core/limits.ts';
import { bulkJobs, webhooks, workspaces } from '../../core/tables/settings.ts';
import { DAY_MS, MINUTE_MS } from '../../core/units.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { continueRebuild, renewLogMark } from '../log/rebuild.ts';
import { expireRowSends, resumeRowSends } from '../rows/upkeep.ts';
import { publish } from '../settings/publish.ts';
import { expireAccountRows } from './account-upkeep.ts';
import { makeRoomInLog } from './log-room.ts';
import { dropOldLogTables, expireLog, purgeDeletedWebhooks } from './log-upkeep.ts';
import { sealOldSecrets } from './old-secrets.ts';
import { stepRound } from './rounds.ts';
import { LEDGERS_PER_TICK, wakeBulkJobs, wakeLedgersAfter } from './wake.ts';

const WORKSPACES_PER_TICK = 10;
const BULK_JOBS_KEPT_MS = searchLimits.bulkJobDays * DAY_MS;

async function publishPending(env: Env) {
  const query = settingsDb(env).select({ id: webhooks.id }).from(webhooks);
  const pending = await query.where(sql`${webhooks.pending} = 1`).limit(LEDGERS_PER_TICK);
  await publish(
    env,
    pending.map(({ id }) => id),
  );
}

const wakeLedgers = (env: Env, now: number) =>
  stepRound(env, 'wake', 15 * MINUTE_MS, now, (after) => wakeLedgersAfter(env, after));

const expireLogs = (env: Env, now: number) =>
  stepRound(env, 'log', 0, now, async (after) => {
    const db = settingsDb(env);
    const slice = await db
      .select()
      .from(workspaces)
      .where(gt(workspaces.id, after))
      .orderBy(workspaces.id)
      .limit(WORKSPACES_PER_TICK);
    for (const workspace of slice) {
      await expireLog(env, workspace, now);
      await db
        .delete(bulkJobs)
        .where(and(eq(bulkJobs.workspaceId, workspace.id), lt(bulkJobs.updatedAt, now - BULK_JOBS_KEPT_MS)));
    }
    return slice[WORKSPACES_PER_TICK - 1]?.id;
  });

const resumeBulkJobs = (env: Env, now: number) => wakeBulkJobs(env, now - MINUTE_MS);

export async function tick(env: Env) {
  for (const task of [
    publishPending,
    wakeLedgers,
    resumeRowSends,
    expireRowSends,
    renewLogMark,
    purgeDeletedWebhooks,
    continueRebuild,
    resumeBulkJobs,
    expireLogs,
    dropOldLogTables,
    makeRoomInLog,
    expireAccountRows,
    sealOldSecrets,
  ]) {
    await task(env, Date.now()).catch((error: unknown) => console.error(`Cron could not ${task.name}.`, error));
  }
}
