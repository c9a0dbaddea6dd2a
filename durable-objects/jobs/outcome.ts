// The ways in which a delivery's job can end or go back to waiting.
import type { Cause } from '../../core/api/delivery.ts';
import type { Sums } from '../../core/log/counts.ts';
import { cancelReplaced, type DeliveryChanges, updateDelivery } from '../deliveries.ts';
import { destinationOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { announceDeadLetter } from './alerts.ts';
import { endJob, type Job, saveJob } from './table.ts';

/** `counts` are those of the attempt that ended it. */
export function finish(store: Store, job: Job, changes: DeliveryChanges, now: number, counts?: Sums) {
  // An event is logged only after its jobs have got rows.
  const unlogged = endJob(store, job, now) ? undefined : true;
  updateDelivery(store, job, { cause: null, reason: null, ...changes, finishedAt: now }, now, { counts, unlogged });
  if (changes.status === 'delivered' && job.n > 1) cancelReplaced(store, job, job.target, now);
}

export function fail(store: Store, job: Job, cause: Cause, reason: string, changes: DeliveryChanges, now: number) {
  if (job.cancelled) return finish(store, job, { ...changes, status: 'cancelled' }, now);
  if (job.once === 'probe') {
    // It had failed already, and keeps the reason and the time of that.
    endJob(store, job, now);
    return updateDelivery(store, job, { ...changes, ...(cause === 'unsendable' && { recovered: 1 }) }, now);
  }
  finish(store, job, { ...changes, status: 'failed', cause: job.once ? 'test' : cause, reason }, now);
  const destination = destinationOf(store, job.target);
  if (destination && !job.once) announceDeadLetter(store, job.seq, destination, reason, now);
}

/** Puts a leased job back, unless that attempt was to be its last. */
export function waitAgain(
  store: Store,
  job: Job,
  dueAt: number,
  reason: string,
  changes: DeliveryChanges,
  now: number,
) {
  if (job.cancelled || job.once) return fail(store, job, 'not_retried', reason, changes, now);
  saveJob(store, { ...job, state: 'waiting', dueAt: Math.max(dueAt, job.notBefore), lease: undefined });
  updateDelivery(store, job, { ...changes, reason }, now);
}
