// The one rule for when a delivery may start. First attempts, retries, replays and probes all pass here.
import type { Delivery } from '../../core/api/delivery.ts';
import { circuitOf } from '../../core/delivery/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { runnerLimits, settingsLimits } from '../../core/limits.ts';
import { SECOND_MS } from '../../core/units.ts';
import { LEASE_MARGIN_MS } from '../protocol.ts';
import { inMemory, type Database } from '../tables/database.ts';
import { changeState, stateOf } from '../tables/destination-state.ts';
import { type Job, leasedJobs, NEVER } from '../tables/jobs.ts';
import { settingsOf } from '../tables/settings.ts';

type WaitingFor = NonNullable<Delivery['waitingFor']>;

/** How many attempts may start now. With no slot, `opensAt` is when one frees by itself: Infinity if none will. */
export interface Gate {
  slots: number;
  opensAt: number;
  waitingFor: WaitingFor;
}

/** `new` is a first attempt in the accepting request. A probe passes an open circuit. */
type Occasion = 'new' | 'backlog' | 'probe';

/** Gives nothing if it does not limit the destination at the moment. */
type Limit = (db: Database, destination: SealedDestination, occasion: Occasion, now: number) => Gate | undefined;

const allow = (slots: number, waitingFor: WaitingFor, opensAt = Infinity) => ({ slots, waitingFor, opensAt });

export const isPaused = (db: Database, destination: SealedDestination) =>
  destination.paused || !destination.enabled || stateOf(db, destination.id).gone;

const pause: Limit = (db, destination) => (isPaused(db, destination) ? allow(0, 'resume') : undefined);

const circuit: Limit = (db, destination, occasion, now) => {
  const { outage } = stateOf(db, destination.id);
  const state = circuitOf(outage, destination, now);
  if (state === 'closed' || occasion === 'probe') return undefined;
  if (state === 'open') return allow(0, 'circuit', outage?.openUntil ?? now);
  return allow(destination.circuit.halfOpenAttempts - leasedJobs(db, destination.id).size, 'turn');
};

const concurrency: Limit = (db, { id, maxConcurrency }, _occasion, now) => {
  const { healthProbeUntil = 0 } = stateOf(db, id);
  const probing = now < healthProbeUntil;
  return allow(
    maxConcurrency - leasedJobs(db, id).size - Number(probing),
    'turn',
    probing ? healthProbeUntil : Infinity,
  );
};

/** Priority 0 lets a backlog use all of the concurrency, and each step below takes away an eleventh. */
export function backlogSlots(db: Database, target: string, concurrent: number): number {
  const { priority } = settingsOf(db).webhook;
  if (priority === 0) return Infinity;
  const share = Math.ceil(concurrent * (1 - priority / (settingsLimits.priority + 1)));
  const fromBacklog = [...leasedJobs(db, target).values()].filter((job) => job.leasedAt !== job.createdAt);
  return Math.max(runnerLimits.connections, share) - fromBacklog.length;
}

const priority: Limit = (db, { id, maxConcurrency }, occasion) =>
  occasion === 'backlog' ? allow(backlogSlots(db, id, maxConcurrency), 'turn') : undefined;

/** A rate limit spaces attempts evenly. A runner gets one up to this long before its start, and waits. */
const RATE_HORIZON_MS = 250;

/** The next start under each rate limit. Storage has it too where it lies far enough ahead to outlast a hibernation. */
const nextRateSlots = inMemory(() => new Map<string, number>());

const nextRateSlot = (db: Database, id: string) =>
  Math.max(nextRateSlots(db).get(id) ?? 0, stateOf(db, id).nextRateSlot ?? 0);

const rate: Limit = (db, { id, ratePerSecond }, _occasion, now) => {
  if (ratePerSecond === 0) return undefined;
  const next = nextRateSlot(db, id);
  const aheadMs = now + RATE_HORIZON_MS - Math.max(now, next);
  return allow(Math.floor((aheadMs * ratePerSecond) / SECOND_MS) + 1, 'turn', Math.ceil(next - RATE_HORIZON_MS));
};

/** Takes the next start under the rate limit, and gives its time. */
export function takeRateSlot(db: Database, { id, ratePerSecond }: SealedDestination, now: number): number {
  if (ratePerSecond === 0) return now;
  const startsAt = Math.max(now, nextRateSlot(db, id));
  const next = startsAt + SECOND_MS / ratePerSecond;
  nextRateSlots(db).set(id, next);
  if (ratePerSecond < 1) changeState(db, id, { nextRateSlot: next });
  return Math.ceil(startsAt);
}

export function resetRate(db: Database, id: string) {
  nextRateSlots(db).delete(id);
  changeState(db, id, { nextRateSlot: undefined });
}

/** The first limit that is closed names what deliveries wait for. */
const limits = [pause, circuit, concurrency, priority, rate];

export function gateOf(db: Database, destination: SealedDestination, occasion: Occasion, now: number): Gate {
  const gate = allow(Infinity, 'turn', 0);
  for (const limit of limits) {
    const found = limit(db, destination, occasion, now);
    if (!found) continue;
    if (found.slots <= 0) gate.opensAt = Math.max(gate.opensAt, found.opensAt);
    if (gate.slots > 0)
      Object.assign(gate, { slots: Math.max(0, Math.min(gate.slots, found.slots)), waitingFor: found.waitingFor });
  }
  if (gate.slots > 0) gate.waitingFor = 'turn';
  return gate;
}

/** What a pending delivery waits for, and until when if that is known. */
export function waitOf(db: Database, job: Job, destination: SealedDestination, now: number): [WaitingFor, at?: number] {
  if (job.state === 'leased') return ['answer'];
  if (job.notBefore === NEVER) return ['validator'];
  const { waitingFor } = gateOf(db, destination, 'backlog', now);
  if (waitingFor === 'resume') return ['resume'];
  if (job.state === 'parked') return ['earlier_event'];
  const openUntil = stateOf(db, destination.id).outage?.openUntil ?? 0;
  if (waitingFor === 'circuit' && openUntil > job.dueAt) return ['circuit', openUntil];
  return [job.dueAt > now ? 'retry' : 'turn', job.dueAt];
}

export const leaseMs = ({ timeoutSeconds, fallbackUrls }: SealedDestination) =>
  Math.ceil(timeoutSeconds * SECOND_MS) * (1 + fallbackUrls.length) + LEASE_MARGIN_MS;
