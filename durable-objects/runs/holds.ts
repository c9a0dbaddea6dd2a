// Deliveries that wait for a Schema Validator. Their jobs keep their place in line, but are never due.
import type { Verdict } from '../../core/flows/outcome.ts';
import type { DeliveryRef } from '../../core/ids.ts';
import { finish } from '../jobs/outcome.ts';
import { jobAt, NEVER, saveJob, selectJobs } from '../jobs/table.ts';
import type { Store } from '../store.ts';

/** A run's deliveries are numbered just before it. Those of a replay have a run, and so a verdict, of their own. */
export function applyVerdict(store: Store, { seq, n }: DeliveryRef, verdict: Verdict, now: number) {
  const earlierRun = store.number('SELECT max(n) FROM runs WHERE seq = ? AND n < ?', seq, n);
  const held = 'FROM jobs WHERE seq = ? AND n > ? AND n < ? AND notBefore = ?';
  for (const ref of selectJobs(store, held, seq, earlierRun, n, NEVER)) {
    // Ending one job may have moved the next of its line up.
    const job = jobAt(store, ref) ?? ref;
    if (verdict.accepted) saveJob(store, { ...job, dueAt: now, notBefore: 0 });
    else finish(store, job, { status: 'skipped', cause: 'rejected', reason: verdict.reason }, now);
  }
}
