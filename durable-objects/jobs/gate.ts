// Whether, when and how many of a destination's jobs may start. Retries, probes and replays all pass here.
import { circuitOf, healthOf, rejectionStatuses } from '../../core/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { runnerLimits } from '../../core/limits.ts';
import { SECOND_MS } from '../../core/units.ts';
import { type Lane, LEASE_MARGIN_MS } from '../protocol.ts';
import { settingsOf } from '../settings.ts';
import { note, type Store } from '../store.ts';
import { earliestDue, leasedCount, NEVER } from './table.ts';
import { stateOf } from './target-state.ts';

/** A rate limit spaces attempts evenly. A runner gets one up to this long before its turn, and waits. */
const PACE_HORIZON_MS = 250;

const gates = note(() => new Map<string, { nextStartAt: number; healthProbeUntil: number; deliveredAt: number }>());

export function gateOf(store: Store, destinationId: string) {
  const gate = gates(store).get(destinationId) ?? { nextStartAt: 0, healthProbeUntil: 0, deliveredAt: 0 };
  gates(store).set(destinationId, gate);
  return gate;
}

export const leaseMs = ({ timeoutSeconds, fallbackUrls }: SealedDestination) =>
  Math.ceil(timeoutSeconds * SECOND_MS) * (1 + fallbackUrls.length) + LEASE_MARGIN_MS;

export const isHeld = (store: Store, destination: SealedDestination) =>
  destination.paused || !destination.enabled || stateOf(store, destination.id).gone;

const inFlight = (store: Store, { id }: SealedDestination, now: number) =>
  leasedCount(store, id) + Number(now < gateOf(store, id).healthProbeUntil);

/** How many attempts the destination's own limits allow now, whatever its circuit says. */
export function room(store: Store, destination: SealedDestination, now: number): number {
  if (isHeld(store, destination)) return 0;
  const { id, maxConcurrency, ratePerSecond } = destination;
  const aheadMs = now + PACE_HORIZON_MS - Math.max(now, gateOf(store, id).nextStartAt);
  const paced = ratePerSecond === 0 ? Infinity : Math.floor((aheadMs * ratePerSecond) / SECOND_MS) + 1;
  return Math.max(0, Math.min(paced, maxConcurrency - inFlight(store, destination, now)));
}

/** How many the circuit lets through. */
export function circuitRoom(store: Store, destination: SealedDestination, now: number): number {
  const circuit = circuitOf(stateOf(store, destination.id).outage, destination, now);
  if (circuit === 'closed') return Infinity;
  return circuit === 'open'
    ? 0
    : Math.max(0, destination.circuit.halfOpenAttempts - leasedCount(store, destination.id));
}

/** Takes the next turn under the rate limit, and gives its time. */
export function takeTurn(store: Store, { id, ratePerSecond }: SealedDestination, now: number): number {
  if (ratePerSecond === 0) return now;
  const gate = gateOf(store, id);
  const startsAt = Math.max(now, gate.nextStartAt);
  gate.nextStartAt = startsAt + SECOND_MS / ratePerSecond;
  return Math.ceil(startsAt);
}

/** A failed delivery that auto-recovery may send again. The bindings are the destination and the outage's start. */
export const RECOVERABLE = `FROM deliveries INDEXED BY deliveries_failed
  WHERE status = 'failed' AND destinationId = ? AND finishedAt >= ? AND cause = 'exhausted' AND recovered = 0
    AND line IS NULL AND coalesce(lastStatusCode, 0) NOT IN (${rejectionStatuses.join()})`;

export const mayRedeliver = ({ recovery, orderingKey }: SealedDestination) =>
  recovery.enabled && recovery.redeliver && orderingKey === null;

/** When the next probe is due, if the destination is down and there is something to probe with. */
export function probeDueAt(store: Store, destination: SealedDestination): number | null {
  const { id, recovery } = destination;
  const { outage } = stateOf(store, id);
  if (!outage || !recovery.enabled || healthOf(outage, destination) !== 'down') return null;
  if (recovery.healthUrl) return Math.max(outage.probeAt, gateOf(store, id).healthProbeUntil);
  // An attempt under way tells as much as a probe.
  if (leasedCount(store, id) > 0) return null;
  const hasDelivery =
    earliestDue(store, id, 'waiting') !== null ||
    (mayRedeliver(destination) && store.first(`SELECT 1 ${RECOVERABLE} LIMIT 1`, id, outage.since));
  return hasDelivery ? outage.probeAt : null;
}

/** When something can next start. Null means not before a settle, an expiry or a change of settings. */
export function nextStartAt(store: Store, destination: SealedDestination, now: number): number | null {
  const { id } = destination;
  const dueAt = earliestDue(store, id, 'waiting');
  const { outage } = stateOf(store, id);
  if ((dueAt === null && !outage) || isHeld(store, destination)) return null;
  if (inFlight(store, destination, now) >= destination.maxConcurrency) return null;

  const openUntil = circuitOf(outage, destination, now) === 'open' ? (outage?.openUntil ?? now) : null;
  const passesAt = openUntil ?? (circuitRoom(store, destination, now) > 0 ? 0 : Infinity);
  const at = Math.min(Math.max(dueAt ?? Infinity, passesAt), probeDueAt(store, destination) ?? Infinity);
  const turnAt = destination.ratePerSecond === 0 ? 0 : Math.ceil(gateOf(store, id).nextStartAt - PACE_HORIZON_MS);
  return at >= NEVER ? null : Math.max(at, turnAt);
}

/** Slow as soon as an attempt has been out for long, without waiting for its timeout. */
export function laneFor(store: Store, target: string, leasedForMs: number, now: number): Lane {
  if (settingsOf(store).ofView) return 'rows';
  if (stateOf(store, target).slow) return 'slow';
  const oldestLeasedAt = (earliestDue(store, target, 'leased') ?? Infinity) - leasedForMs;
  if (now - oldestLeasedAt >= runnerLimits.slowSeconds * SECOND_MS) return 'slow';
  return leasedForMs < runnerLimits.afterReplySeconds * SECOND_MS ? 'ordinary' : 'long';
}

export const laneOf = (store: Store, destination: SealedDestination, now: number) =>
  laneFor(store, destination.id, leaseMs(destination), now);
