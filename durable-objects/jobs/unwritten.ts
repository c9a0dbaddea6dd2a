// Most first attempts end within milliseconds, so their jobs are at first kept in memory alone. The pending delivery is
// their durable trace. They get rows before the outbox's cursor passes them, so a restart has to look only beyond that.
import type { DeliveryRow } from '../deliveries.ts';
import { destinationOf } from '../settings.ts';
import { loggedSlot } from '../stamps.ts';
import { mirror, type Store } from '../store.ts';
import { leaseMs } from './gate.ts';
import { newJob, saveJob, unwrittenJobs } from './table.ts';

/** The same after a restart, so that the runner's result still counts. */
export const FIRST_TOKEN = 'first';

const WITHOUT_JOB = `SELECT * FROM deliveries WHERE seq > ? AND status = 'pending'
  AND NOT EXISTS (SELECT 1 FROM jobs WHERE (jobs.seq, jobs.n) = (deliveries.seq, deliveries.n))`;

/** Gives rows to the jobs that memory has lost. It does so once after each restart or rollback. */
export const recoverJobs = mirror((store) => {
  for (const delivery of store.all<DeliveryRow>(WITHOUT_JOB, loggedSlot.get(store).seq)) {
    const { destinationId, trigger, createdAt } = delivery;
    const destination = destinationOf(store, destinationId);
    if (!destination) continue;
    const lease = { number: 1, trigger, probe: false, startsAt: createdAt, token: FIRST_TOKEN };
    const job = newJob(delivery, destinationId, null, createdAt);
    saveJob(store, {
      ...job,
      trigger,
      state: 'leased',
      leasedAt: createdAt,
      dueAt: createdAt + leaseMs(destination),
      lease,
    });
  }
  return true;
});

/** For whatever is about to ask the table of jobs about leases. */
export function writeJobs(store: Store) {
  recoverJobs(store);
  for (const job of unwrittenJobs(store)) saveJob(store, job);
}
