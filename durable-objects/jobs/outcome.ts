// The ways in which a delivery's job can end or go back to waiting.
import type { Cause } from '../../core/api/delivery.ts';
import { type DeliveryChanges, updateDelivery } from '../deliveries.ts';
import { destinationOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { count } from '../tally.ts';
import { announceDeadLetter } from './alerts.ts';
import { endJob, type Job, saveJob } from './table.ts';

/** Left as a dead letter, what a replay has made good would be sent again, under an id that the target has not seen. */
const REPLACED = `UPDATE deliveries SET status = 'cancelled', cause = NULL, reason = 'a replay has delivered it'
  WHERE seq = ? AND n < ? AND destinationId = ? AND status = 'failed'`;

export function finish(store: Store, job: Job, changes: DeliveryChanges, now: number) {
  endJob(store, job, now);
  updateDelivery(store, job, { cause: null, reason: null, ...changes, finishedAt: now }, now);
  if (changes.status !== 'delivered') return;
  if (!job.counted) count(store, { delivered: 1 }, now, job.target);
  if (job.n > 1) store.run(REPLACED, job.seq, job.n, job.target);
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
