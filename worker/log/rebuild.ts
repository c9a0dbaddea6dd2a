// Fills the log again from the ledgers. A webhook's `logRebuild` is set until its ledger reports that it has sent everything.
import { and, count, eq, gte, isNotNull, sql } from 'drizzle-orm';
import type { DrizzleD1Database } from 'drizzle-orm/d1';
import pMap from 'p-map';
import { runnerLimits } from '../../core/limits.ts';
import { logMark } from '../../core/tables/log.ts';
import { rounds, type WebhookRow, webhooks, workspaces } from '../../core/tables/settings.ts';
import { logDb, settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';

/** Cron's walk that removes the rows of deleted webhooks, which a restore brings back. It runs once for each rebuild. */
export const DELETED_WEBHOOKS_ROUND = 'deleted webhooks in the log';

/** More would only queue at the log's one thread. */
const LEDGERS_AT_A_TIME = 100;

export async function startRebuild(env: Env, now: number) {
  const db = settingsDb(env);
  await db.batch([
    db.update(webhooks).set({ logRebuild: sql`max(${now}, coalesce(${webhooks.logRebuild}, 0) + 1)` }),
    db.update(workspaces).set({ logDroppedBefore: 0 }),
    db.delete(rounds).where(eq(rounds.name, DELETED_WEBHOOKS_ROUND)),
  ]);
}

type Rebuilding = Pick<WebhookRow, 'id' | 'ledger' | 'logRebuild'>;

/** Starts this webhook's part if need be, and records its end. */
export async function rebuildWebhook(env: Env, { id, ledger, logRebuild }: Rebuilding) {
  if (logRebuild === null || !(await askLedger(env, ledger, (stub) => stub.rebuildLog(logRebuild)))) return;
  await settingsDb(env)
    .update(webhooks)
    .set({ logRebuild: null })
    .where(and(eq(webhooks.id, id), eq(webhooks.logRebuild, logRebuild)));
}

/** Says whether there was anything to do. */
export async function continueRebuild(env: Env) {
  const { id, ledger, logRebuild } = webhooks;
  const query = settingsDb(env).select({ id, ledger, logRebuild }).from(webhooks);
  const step = (webhook: Rebuilding) =>
    rebuildWebhook(env, webhook).catch((error: unknown) => console.error('A ledger could not rebuild its log.', error));
  const unfinished = await query.where(isNotNull(logRebuild)).limit(LEDGERS_AT_A_TIME);
  await pMap(unfinished, step, { concurrency: runnerLimits.connections });
  return unfinished.length > 0;
}

const markIn = async (db: DrizzleD1Database) => (await db.select().from(logMark))[0]?.writtenAt ?? 0;

const laterOf = (time: number) => ({ writtenAt: sql`max(${logMark.writtenAt}, ${time})` });

const setMark = (db: DrizzleD1Database, writtenAt: number) =>
  db
    .insert(logMark)
    .values({ id: 1, writtenAt })
    .onConflictDoUpdate({ target: logMark.id, set: laterOf(writtenAt) });

/** The log's mark is written first, so it is behind the other only if the log has gone back in time. */
export async function wasRestored(env: Env) {
  const expected = await markIn(settingsDb(env));
  return (await markIn(logDb(env))) < expected;
}

/** Moves the mark on in both databases, and starts a rebuild if the log had lost the last one. */
export async function renewLogMark(env: Env, now: number) {
  const expected = await markIn(settingsDb(env));
  const next = Math.max(now, expected + 1);
  // One statement checks and writes, so that no restore can come between the two.
  const renewed = await logDb(env).update(logMark).set(laterOf(next)).where(gte(logMark.writtenAt, expected));
  if (renewed.meta.changes === 0) {
    if (expected > 0) {
      console.warn('The log is older than expected or empty, and is being rebuilt from the ledgers.');
      await startRebuild(env, now);
    }
    await setMark(logDb(env), next);
  }
  await setMark(settingsDb(env), next);
}

export async function webhooksToRebuild(env: Env) {
  const unfinished = (await wasRestored(env)) ? undefined : isNotNull(webhooks.logRebuild);
  const [row] = await settingsDb(env).select({ count: count() }).from(webhooks).where(unfinished);
  return row?.count ?? 0;
}
