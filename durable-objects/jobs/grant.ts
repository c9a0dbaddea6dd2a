import type { SealedDestination } from '../../core/ledger-settings.ts';
import { readArrival } from '../arrivals.ts';
import { discardBody, frozenBodyOf, keepFrozenBody } from '../bodies.ts';
import { deliveryAt, type DeliveryRow, setFrozen } from '../deliveries.ts';
import type { DeliveryLease, FrozenBody, Ticket } from '../protocol.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { leaseMs, takeRateSlot } from './gate.ts';
import { type Job, jobAt, saveJob } from './table.ts';

export const sendsEventBody = ({ format, transform }: SealedDestination) => format === 'raw' && transform === null;

/** What the runner of a leased job is told. */
export function leaseOf(store: Store, job: Job, { frozen }: DeliveryRow): Omit<DeliveryLease, 'event'> {
  if (!job.lease) throw new Error('A leased job has no lease.');
  const { token, resumeAt: _, ...attempt } = job.lease;
  return {
    kind: 'delivery',
    ticket: { seq: job.seq, n: job.n, token },
    settingsVersion: settingsOf(store).version,
    destinationId: job.target,
    attempt,
    expiresAt: job.dueAt,
    frozen: frozen === 'own' ? (frozenBodyOf(store, job) ?? null) : frozen,
  };
}

/** Leases a delivery's job, whether or not that has been stored yet. */
export function grant(
  store: Store,
  job: Job,
  delivery: DeliveryRow,
  destination: SealedDestination,
  probe: boolean,
  now: number,
) {
  const startsAt = takeRateSlot(store, destination, now);
  const resumeAt = [job.dueAt, job.turnAt].find((time = 0) => time > now);
  const lease = {
    number: delivery.attempts + 1,
    trigger: job.trigger,
    probe,
    startsAt,
    token: crypto.randomUUID(),
    resumeAt,
  };
  const leased = { ...job, state: 'leased', leasedAt: now, dueAt: startsAt + leaseMs(destination), lease } as const;
  saveJob(store, leased);
  return leaseOf(store, leased, delivery);
}

export function grantWithEvent(
  store: Store,
  job: Job,
  destination: SealedDestination,
  probe: boolean,
  now: number,
): DeliveryLease {
  const delivery = deliveryAt(store, job);
  const event = readArrival(store, job.seq);
  if (!delivery || !event) throw new Error('A job has outlived its delivery.');
  if (delivery.frozen === null && sendsEventBody(destination)) {
    delivery.frozen = 'event';
    setFrozen(store, job, 'event', now);
  }
  const lease = grant(store, job, delivery, destination, probe, now);
  return { ...lease, event };
}

/** Fixes what a delivery sends from now on. False when the lease is no longer the runner's. */
export function freeze(store: Store, ticket: Ticket, frozen: FrozenBody | 'event', now: number): boolean {
  if (jobAt(store, ticket)?.lease?.token !== ticket.token) {
    if (frozen !== 'event') discardBody(store, frozen.body);
    return false;
  }
  if (frozen !== 'event') keepFrozenBody(store, ticket, frozen);
  setFrozen(store, ticket, frozen === 'event' ? 'event' : 'own', now);
  return true;
}
