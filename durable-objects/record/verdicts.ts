// Deliveries that wait for a Schema Validator. Their jobs keep their place in line, but are never due.
import type { Verdict } from '../../core/flows/outcome.ts';
import type { DeliveryRef } from '../../core/ids.ts';
import type { Database } from '../tables/database.ts';
import { jobAt, NEVER, saveJob, selectJobs } from '../tables/jobs.ts';
import { finish } from './delivery-outcome.ts';

/** A run's deliveries are numbered just before it. Those of a replay have a run, and so a verdict, of their own. */
export function applyVerdict(db: Database, { seq, n }: DeliveryRef, verdict: Verdict, now: number) {
  const earlierRun = db.number('SELECT max(n) FROM runs WHERE seq = ? AND n < ?', seq, n);
  const held = 'FROM jobs WHERE seq = ? AND n > ? AND n < ? AND notBefore = ?';
  for (const ref of selectJobs(db, held, seq, earlierRun, n, NEVER)) {
    // Ending one job may have moved the next of its line up.
    const job = jobAt(db, ref) ?? ref;
    if (verdict.accepted) saveJob(db, { ...job, dueAt: now, notBefore: 0 });
    else finish(db, job, { status: 'skipped', cause: 'rejected', reason: verdict.reason }, now);
  }
}
