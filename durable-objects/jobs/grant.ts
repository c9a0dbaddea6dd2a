import type { SealedDestination } from '../../core/ledger-settings.ts';
import { readArrival } from '../arrivals.ts';
import { discardBody, keepBody } from '../bodies.ts';
import { deliveryAt, type DeliveryRow, frozenBodyOf } from '../deliveries.ts';
import type { DeliveryLease, FrozenBody, Ticket } from '../protocol.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { leaseMs, takeRateSlot } from './gate.ts';
import { type Job, jobAt, keepUnwritten, saveJob } from './table.ts';
import { FIRST_TOKEN } from './unwritten.ts';

export const sendsEventBody = ({ format, transform }: SealedDestination) => format === 'raw' && transform === null;

/** Leases a delivery's job, whether or not that has been stored yet. */
export function grant(
  store: Store,
  job: Job,
  delivery: DeliveryRow,
  destination: SealedDestination,
  occasion: 'arrival' | 'turn' | 'probe',
  now: number,
): Omit<DeliveryLease, 'event'> {
  const { seq, n } = job;
  const isPlainFirst = occasion === 'arrival' && job.line === null && !job.once && destination.ratePerSecond === 0;
  const token = isPlainFirst ? FIRST_TOKEN : crypto.randomUUID();
  const startsAt = takeRateSlot(store, destination, now);
  const attempt = { number: delivery.attempts + 1, trigger: job.trigger, probe: occasion === 'probe', startsAt };
  const expiresAt = startsAt + leaseMs(destination);
  const resumeAt = [job.dueAt, job.turnAt].find((time = 0) => time > now);
  (isPlainFirst ? keepUnwritten : saveJob)(store, {
    ...job,
    state: 'leased',
    leasedAt: now,
    dueAt: expiresAt,
    lease: { ...attempt, token, resumeAt },
  });
  return {
    kind: 'delivery',
    ticket: { seq, n, token },
    settingsVersion: settingsOf(store).version,
    destinationId: destination.id,
    attempt,
    expiresAt,
    frozen: delivery.frozen === 'own' ? (frozenBodyOf(store, job) ?? null) : delivery.frozen,
  };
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
    store.update('deliveries', { seq: job.seq, n: job.n }, { frozen: 'event' });
  }
  const lease = grant(store, job, delivery, destination, probe ? 'probe' : 'turn', now);
  return { ...lease, event };
}

/** Fixes what a delivery sends from now on. False when the lease is no longer the runner's. */
export function freeze(store: Store, ticket: Ticket, frozen: FrozenBody | 'event'): boolean {
  const { seq, n, token } = ticket;
  if (jobAt(store, ticket)?.lease?.token !== token) {
    if (frozen !== 'event') discardBody(store, frozen.body);
    return false;
  }
  if (frozen !== 'event') {
    const { format, contentType, body } = frozen;
    store.put('frozen_bodies', { seq, n, format, contentType, ...keepBody(store, body) });
  }
  store.update('deliveries', { seq, n }, { frozen: frozen === 'event' ? 'event' : 'own' });
  return true;
}
