// Deliveries that wait for a Schema Validator. Their jobs keep their place in line, but are never due.
import type { Verdict } from '../../core/runs/state.ts';
import { expectWork } from '../jobs/expect-work.ts';
import { finish } from '../jobs/outcome.ts';
import { jobAt, NEVER, saveJob, selectJobs } from '../jobs/table.ts';
import type { Store } from '../store.ts';

export function applyVerdict(store: Store, seq: number, verdict: Verdict, now: number) {
  for (const ref of selectJobs(store, 'FROM jobs WHERE seq = ? AND notBefore = ?', seq, NEVER)) {
    // Ending one job may have moved the next of its line up.
    const job = jobAt(store, ref) ?? ref;
    if (verdict.accepted) saveJob(store, { ...job, dueAt: now, notBefore: 0 });
    else finish(store, job, { status: 'skipped', cause: 'rejected', reason: verdict.reason }, now);
  }
  expectWork(store);
}
