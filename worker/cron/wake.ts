// Wakes work whose alarm, queue message or runner may have been lost.
import { and, gt, lt, sql } from 'drizzle-orm';
import pMap from 'p-map';
import { runnerLimits } from '../../core/limits.ts';
import { bulkJobs, webhooks } from '../../core/tables/settings.ts';
import { wakeBulkJob } from '../bulk/job.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';

export const LEDGERS_PER_TICK = 100;

/** Wakes a page of ledgers, and gives the cursor of the next page if there may be one. */
export async function wakeLedgersAfter(env: Env, after: string, stoppedAt?: number) {
  const query = settingsDb(env).select({ id: webhooks.id, ledger: webhooks.ledger }).from(webhooks);
  const page = await query.where(gt(webhooks.id, after)).orderBy(webhooks.id).limit(LEDGERS_PER_TICK);
  const wake = ({ ledger }: { ledger: string }) =>
    askLedger(env, ledger, (stub) => stub.wake(stoppedAt)).catch((error: unknown) =>
      console.error('A ledger did not wake.', error),
    );
  await pMap(page, wake, { concurrency: runnerLimits.connections });
  return page[LEDGERS_PER_TICK - 1]?.id;
}

export async function wakeBulkJobs(env: Env, untouchedSince: number) {
  const stalled = and(sql`${bulkJobs.status} = 'running'`, lt(bulkJobs.updatedAt, untouchedSince));
  for (const { id } of await settingsDb(env).select({ id: bulkJobs.id }).from(bulkJobs).where(stalled).limit(20)) {
    await wakeBulkJob(env, id);
  }
}
