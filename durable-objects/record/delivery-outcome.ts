// The ways in which a delivery's job can end or go back to waiting.
import type { Cause } from '../../core/api/delivery.ts';
import type { Sums } from '../../core/log/counts.ts';
import type { Database } from '../tables/database.ts';
import { cancelReplaced, type DeliveryChanges, updateDelivery } from '../tables/deliveries.ts';
import { endJob, type Job, saveJob } from '../tables/jobs.ts';
import { destinationOf } from '../tables/settings.ts';
import { announceDeadLetter } from './alerts.ts';

/** `counts` are those of the attempt that ended it. */
export function finish(db: Database, job: Job, changes: DeliveryChanges, now: number, counts?: Sums) {
  // An event is logged only after its jobs have got rows.
  const unlogged = endJob(db, job, now) ? undefined : true;
  updateDelivery(db, job, { cause: null, reason: null, ...changes, finishedAt: now }, now, { counts, unlogged });
  if (changes.status === 'delivered' && job.n > 1) cancelReplaced(db, job, job.target, now);
}

export function fail(db: Database, job: Job, cause: Cause, reason: string, changes: DeliveryChanges, now: number) {
  if (job.cancelled) return finish(db, job, { ...changes, status: 'cancelled' }, now);
  if (job.once === 'probe') {
    // It had failed already, and keeps the reason and the time of that.
    endJob(db, job, now);
    return updateDelivery(db, job, { ...changes, ...(cause === 'unsendable' && { recovered: 1 }) }, now);
  }
  finish(db, job, { ...changes, status: 'failed', cause: job.once ? 'test' : cause, reason }, now);
  const destination = destinationOf(db, job.target);
  if (destination && !job.once) announceDeadLetter(db, job.seq, destination, reason, now);
}

/** Puts a leased job back, unless that attempt was to be its last. */
export function waitAgain(
  db: Database,
  job: Job,
  dueAt: number,
  reason: string,
  changes: DeliveryChanges,
  now: number,
) {
  if (job.cancelled || job.once) return fail(db, job, 'not_retried', reason, changes, now);
  saveJob(db, { ...job, state: 'waiting', dueAt: Math.max(dueAt, job.notBefore), lease: undefined });
  updateDelivery(db, job, { ...changes, reason }, now);
}
