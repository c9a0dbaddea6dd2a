// The two ends of a long outage: recovery, and giving up.
import { healthOf, mayRedeliver } from '../../core/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { deliveryLimits } from '../../core/limits.ts';
import { DAY_MS, HOUR_MS } from '../../core/units.ts';
import { recoverable } from '../deliveries.ts';
import { fail } from '../jobs/outcome.ts';
import { reopen } from '../jobs/resend.ts';
import { jobsOf } from '../jobs/table.ts';
import { changeState, stateOf } from '../jobs/target-state.ts';
import { settingsOf } from '../settings.ts';
import { note, type Store } from '../store.ts';
import type { Chore } from './chore.ts';

const BATCH_ROWS = 500;

export const redelivering: Chore = {
  name: 'Redelivering after an outage',
  dueAt: (store) => (settingsOf(store).destinations.some(({ id }) => stateOf(store, id).redelivering) ? 0 : null),
  run: (store, now) =>
    store.transaction(() => {
      for (const destination of settingsOf(store).destinations) {
        const { id } = destination;
        const span = stateOf(store, id).redelivering;
        if (!span) continue;
        const failed = mayRedeliver(destination) ? recoverable(store, id, span.from, span.to, BATCH_ROWS) : [];
        for (const delivery of failed) reopen(store, delivery, { recovered: 1 }, now);
        if (failed.length < BATCH_ROWS) changeState(store, id, { redelivering: null });
      }
    }),
};

const LONGEST_WAIT_MS = deliveryLimits.waitOnDeadTargetDays * DAY_MS;
const EXPIRED = `it waited ${deliveryLimits.waitOnDeadTargetDays} days for a target that stayed down`;

/** Since when the target has been dead. What its owner paused or disabled waits without limit. */
function deadSince(store: Store, destination: SealedDestination): number | null {
  const { outage, gone } = stateOf(store, destination.id);
  if (!outage || destination.paused || !destination.enabled) return null;
  return gone || outage.openUntil !== null || healthOf(outage, destination) === 'down' ? outage.since : null;
}

const lastPass = note(() => ({ endedAt: 0 }));

export const expiringJobs: Chore = {
  name: 'Giving up on dead targets',
  dueAt(store) {
    const times = settingsOf(store).destinations.flatMap((destination) => deadSince(store, destination) ?? []);
    if (times.length === 0) return null;
    return Math.max(Math.min(...times) + LONGEST_WAIT_MS, lastPass(store).endedAt + HOUR_MS);
  },
  run: (store, now) =>
    store.transaction(() => {
      const cutoff = now - LONGEST_WAIT_MS;
      const jobs = settingsOf(store)
        .destinations.filter((destination) => (deadSince(store, destination) ?? Infinity) <= cutoff)
        .flatMap(({ id }) => jobsOf(store, id, BATCH_ROWS, cutoff));
      for (const job of jobs) fail(store, job, 'expired', EXPIRED, {}, now);
      if (jobs.length < BATCH_ROWS) lastPass(store).endedAt = now;
    }),
};
