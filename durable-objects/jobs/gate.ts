// The one rule for when a delivery may start. First attempts, retries, replays and probes all pass here.
import type { Delivery } from '../../core/api/delivery.ts';
import { circuitOf } from '../../core/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { runnerLimits, settingsLimits } from '../../core/limits.ts';
import { SECOND_MS } from '../../core/units.ts';
import { LEASE_MARGIN_MS } from '../protocol.ts';
import { settingsOf } from '../settings.ts';
import { note, type Store } from '../store.ts';
import { type Job, leasedJobs, NEVER } from './table.ts';
import { changeState, stateOf } from './target-state.ts';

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
type Limit = (store: Store, destination: SealedDestination, occasion: Occasion, now: number) => Gate | undefined;

const allow = (slots: number, waitingFor: WaitingFor, opensAt = Infinity) => ({ slots, waitingFor, opensAt });

export const isPaused = (store: Store, destination: SealedDestination) =>
  destination.paused || !destination.enabled || stateOf(store, destination.id).gone;

const pause: Limit = (store, destination) => (isPaused(store, destination) ? allow(0, 'resume') : undefined);

const circuit: Limit = (store, destination, occasion, now) => {
  const { outage } = stateOf(store, destination.id);
  const state = circuitOf(outage, destination, now);
  if (state === 'closed' || occasion === 'probe') return undefined;
  if (state === 'open') return allow(0, 'circuit', outage?.openUntil ?? now);
  return allow(destination.circuit.halfOpenAttempts - leasedJobs(store, destination.id).size, 'turn');
};

const concurrency: Limit = (store, { id, maxConcurrency }, _occasion, now) => {
  const { healthProbeUntil = 0 } = stateOf(store, id);
  const probing = now < healthProbeUntil;
  return allow(
    maxConcurrency - leasedJobs(store, id).size - Number(probing),
    'turn',
    probing ? healthProbeUntil : Infinity,
  );
};

/** Priority 0 lets a backlog use all of the concurrency, and each step below takes away an eleventh. */
export function backlogSlots(store: Store, target: string, concurrent: number): number {
  const { priority } = settingsOf(store).webhook;
  if (priority === 0) return Infinity;
  const share = Math.ceil(concurrent * (1 - priority / (settingsLimits.priority + 1)));
  const fromBacklog = [...leasedJobs(store, target).values()].filter((job) => job.leasedAt !== job.createdAt);
  return Math.max(runnerLimits.connections, share) - fromBacklog.length;
}

const priority: Limit = (store, { id, maxConcurrency }, occasion) =>
  occasion === 'backlog' ? allow(backlogSlots(store, id, maxConcurrency), 'turn') : undefined;

/** A rate limit spaces attempts evenly. A runner gets one up to this long before its start, and waits. */
const RATE_HORIZON_MS = 250;

/** The next start under each rate limit. Storage has it too where it lies far enough ahead to outlast a hibernation. */
const nextRateSlots = note(() => new Map<string, number>());

const nextRateSlot = (store: Store, id: string) =>
  Math.max(nextRateSlots(store).get(id) ?? 0, stateOf(store, id).nextRateSlot ?? 0);

const rate: Limit = (store, { id, ratePerSecond }, _occasion, now) => {
  if (ratePerSecond === 0) return undefined;
  const next = nextRateSlot(store, id);
  const aheadMs = now + RATE_HORIZON_MS - Math.max(now, next);
  return allow(Math.floor((aheadMs * ratePerSecond) / SECOND_MS) + 1, 'turn', Math.ceil(next - RATE_HORIZON_MS));
};

/** Takes the next start under the rate limit, and gives its time. */
export function takeRateSlot(store: Store, { id, ratePerSecond }: SealedDestination, now: number): number {
  if (ratePerSecond === 0) return now;
  const startsAt = Math.max(now, nextRateSlot(store, id));
  const next = startsAt + SECOND_MS / ratePerSecond;
  nextRateSlots(store).set(id, next);
  if (ratePerSecond < 1) changeState(store, id, { nextRateSlot: next });
  return Math.ceil(startsAt);
}

export function resetRate(store: Store, id: string) {
  nextRateSlots(store).delete(id);
  changeState(store, id, { nextRateSlot: undefined });
}

/** The first limit that is closed names what deliveries wait for. */
const limits = [pause, circuit, concurrency, priority, rate];

export function gateOf(store: Store, destination: SealedDestination, occasion: Occasion, now: number): Gate {
  const gate = allow(Infinity, 'turn', 0);
  for (const limit of limits) {
    const found = limit(store, destination, occasion, now);
    if (!found) continue;
    if (found.slots <= 0) gate.opensAt = Math.max(gate.opensAt, found.opensAt);
    if (gate.slots > 0)
      Object.assign(gate, { slots: Math.max(0, Math.min(gate.slots, found.slots)), waitingFor: found.waitingFor });
  }
  if (gate.slots > 0) gate.waitingFor = 'turn';
  return gate;
}

/** What a pending delivery waits for, and until when if that is known. */
export function waitOf(store: Store, job: Job, destination: SealedDestination, now: number): [WaitingFor, at?: number] {
  if (job.state === 'leased') return ['answer'];
  if (job.notBefore === NEVER) return ['validator'];
  const { waitingFor } = gateOf(store, destination, 'backlog', now);
  if (waitingFor === 'resume') return ['resume'];
  if (job.state === 'parked') return ['earlier_event'];
  const openUntil = stateOf(store, destination.id).outage?.openUntil ?? 0;
  if (waitingFor === 'circuit' && openUntil > job.dueAt) return ['circuit', openUntil];
  return [job.dueAt > now ? 'retry' : 'turn', job.dueAt];
}

export const leaseMs = ({ timeoutSeconds, fallbackUrls }: SealedDestination) =>
  Math.ceil(timeoutSeconds * SECOND_MS) * (1 + fallbackUrls.length) + LEASE_MARGIN_MS;
