import type { Trigger } from '../../core/api/delivery.ts';
import type { Route } from '../../core/ingress/routing.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { runnerLimits } from '../../core/limits.ts';
import { grant, leaseOf, sendsEventBody } from '../dispatch/delivery-leases.ts';
import { gateOf, leaseMs } from '../dispatch/gate.ts';
import type { Capacity, FirstLease } from '../protocol.ts';
import { announceDeadLetter } from '../record/alerts.ts';
import type { Database } from '../tables/database.ts';
import type { DeliveryRow } from '../tables/deliveries.ts';
import { addFirstAttempt, addJob, earliestDue, firstOfKey, type Job, NEVER, newJob } from '../tables/jobs.ts';
import { destinationOf } from '../tables/settings.ts';

interface Options {
  trigger: Trigger;
  /** The `n` of the first delivery made. */
  firstNumber: number;
  capacity?: Capacity;
  once?: boolean;
  bulkId?: string;
  /** They wait for a Schema Validator. */
  awaitsValidator?: boolean;
}

function mayStartAtOnce(db: Database, job: Job, destination: SealedDestination, now: number): boolean {
  const free = gateOf(db, destination, 'new', now).slots;
  if (free === 0 || firstOfKey(db, job.target, job.orderingKey)) return false;
  // With a backlog, keep six slots free to drain it.
  return free > runnerLimits.connections || earliestDue(db, job.target) > now;
}

/** Makes the jobs of an event's deliveries, and leases those that can start now. The caller stores the deliveries. */
export function planDeliveries(db: Database, seq: number, routes: readonly Route[], options: Options, now: number) {
  const { trigger, firstNumber, capacity, once, awaitsValidator, bulkId = null } = options;
  const leases: FirstLease[] = [];
  const deliveries = routes.map(({ destinationId, orderingKey, stopped }, index) => {
    const destination = destinationOf(db, destinationId);
    if (!destination) throw new Error('A route names a destination that its settings lack.');
    const key = once ? null : (orderingKey ?? null);
    const job: Job = { ...newJob({ seq, n: firstNumber + index }, destinationId, key, now), trigger };
    const fits = capacity && leases.length < capacity.jobs && leaseMs(destination) <= capacity.withinMs;
    const startsNow = !stopped && !awaitsValidator && fits && (once || mayStartAtOnce(db, job, destination, now));
    const ended = stopped?.cause === 'loop' ? 'failed' : 'skipped';
    const delivery: DeliveryRow = {
      seq,
      n: job.n,
      destinationId,
      trigger,
      line: key,
      bulkId,
      status: stopped ? ended : 'pending',
      cause: stopped?.cause ?? null,
      reason: stopped?.reason ?? null,
      frozen: startsNow && sendsEventBody(destination) ? 'event' : null,
      attempts: 0,
      lastStatusCode: null,
      recovered: Number(once === true),
      createdAt: now,
      triedAt: null,
      finishedAt: stopped ? now : null,
    };

    // Ordering keys, tests and rate limits need the job's row.
    if (startsNow && key === null && !once && destination.ratePerSecond === 0) {
      delivery.firstLeaseUntil = now + leaseMs(destination);
      leases.push(leaseOf(db, addFirstAttempt(db, delivery), delivery));
    } else if (startsNow) {
      leases.push(grant(db, once ? { ...job, once: 'test' } : job, delivery, destination, false, now));
    } else if (!stopped) {
      addJob(db, awaitsValidator ? { ...job, dueAt: NEVER, notBefore: NEVER } : job);
    } else if (ended === 'failed') {
      announceDeadLetter(db, seq, destination, stopped.reason, now);
    }
    return delivery;
  });
  return { deliveries, leases };
}
