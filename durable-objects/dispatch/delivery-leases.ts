import type { SealedDestination } from '../../core/ledger-settings.ts';
import type { DeliveryLease, FrozenBody, Ticket } from '../protocol.ts';
import { readArrival } from '../tables/arrivals.ts';
import { discardBody, frozenBodyOf, keepFrozenBody } from '../tables/bodies.ts';
import type { Database } from '../tables/database.ts';
import { deliveryAt, type DeliveryRow, setFrozen } from '../tables/deliveries.ts';
import { type Job, jobAt, saveJob } from '../tables/jobs.ts';
import { settingsOf } from '../tables/settings.ts';
import { leaseMs, takeRateSlot } from './gate.ts';

export const sendsEventBody = ({ format, transform }: SealedDestination) => format === 'raw' && transform === null;

/** What the runner of a leased job is told. */
export function leaseOf(db: Database, job: Job, { frozen }: DeliveryRow): Omit<DeliveryLease, 'event'> {
  if (!job.lease) throw new Error('A leased job has no lease.');
  const { token, resumeAt: _, ...attempt } = job.lease;
  return {
    kind: 'delivery',
    ticket: { seq: job.seq, n: job.n, token },
    settingsVersion: settingsOf(db).version,
    destinationId: job.target,
    attempt,
    expiresAt: job.dueAt,
    frozen: frozen === 'own' ? (frozenBodyOf(db, job) ?? null) : frozen,
  };
}

/** Leases a delivery's job, whether or not that has been stored yet. */
export function grant(
  db: Database,
  job: Job,
  delivery: DeliveryRow,
  destination: SealedDestination,
  probe: boolean,
  now: number,
) {
  const startsAt = takeRateSlot(db, destination, now);
  const resumeAt = [job.dueAt, job.plannedRetryAt].find((time = 0) => time > now);
  const lease = {
    number: delivery.attempts + 1,
    trigger: job.trigger,
    probe,
    startsAt,
    token: crypto.randomUUID(),
    resumeAt,
  };
  const leased = { ...job, state: 'leased', leasedAt: now, dueAt: startsAt + leaseMs(destination), lease } as const;
  saveJob(db, leased);
  return leaseOf(db, leased, delivery);
}

export function grantWithEvent(
  db: Database,
  job: Job,
  destination: SealedDestination,
  probe: boolean,
  now: number,
): DeliveryLease {
  const delivery = deliveryAt(db, job);
  const event = readArrival(db, job.seq);
  if (!delivery || !event) throw new Error('A job has outlived its delivery.');
  if (delivery.frozen === null && sendsEventBody(destination)) {
    delivery.frozen = 'event';
    setFrozen(db, job, 'event', now);
  }
  const lease = grant(db, job, delivery, destination, probe, now);
  return { ...lease, event };
}

/** Fixes what a delivery sends from now on. False when the lease is no longer the runner's. */
export function freeze(db: Database, ticket: Ticket, frozen: FrozenBody | 'event', now: number): boolean {
  if (jobAt(db, ticket)?.lease?.token !== ticket.token) {
    if (frozen !== 'event') discardBody(db, frozen.body);
    return false;
  }
  if (frozen !== 'event') keepFrozenBody(db, ticket, frozen);
  setFrozen(db, ticket, frozen === 'event' ? 'event' : 'own', now);
  return true;
}
