// While a destination is down, probes find out whether it is back: with its health URL, or else with a delivery.
import { healthOf, mayRedeliver, nextProbeAt } from '../../core/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { countRecoverable, recoverable } from '../deliveries.ts';
import type { Lease } from '../protocol.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { leaseMs, takeRateSlot } from './gate.ts';
import { grantWithEvent } from './grant.ts';
import { earliestDue, type Job, leasedJobs, leastRecentlyTried, NEVER, newJob, PROBE_CANDIDATES } from './table.ts';
import { changeState, stateOf } from './target-state.ts';

/** The start of the outage whose failed deliveries the next success will redeliver. Null if it will redeliver none. */
export function recoverySince(store: Store, destination: SealedDestination | undefined): number | null {
  if (!destination || !mayRedeliver(destination)) return null;
  const { outage } = stateOf(store, destination.id);
  return outage && healthOf(outage, destination) === 'down' ? outage.since : null;
}

/** When the next probe is due, if the destination is down and there is something to probe with. */
export function probeDueAt(store: Store, destination: SealedDestination): number | null {
  const { id, recovery } = destination;
  const { outage, healthProbeUntil = 0 } = stateOf(store, id);
  if (!outage || !recovery.enabled || healthOf(outage, destination) !== 'down') return null;
  if (recovery.healthUrl) return Math.max(outage.probeAt, healthProbeUntil);
  // An attempt under way tells as much as a probe.
  if (leasedJobs(store, id).size > 0) return null;
  const hasDelivery =
    earliestDue(store, id) < Infinity ||
    (mayRedeliver(destination) && countRecoverable(store, id, outage.since, 1) > 0);
  return hasDelivery ? outage.probeAt : null;
}

function jobForFailedDelivery(store: Store, destination: SealedDestination, since: number, now: number) {
  // A waiting delivery that could not be taken is under `Retry-After`, and so is the target.
  if (!mayRedeliver(destination) || earliestDue(store, destination.id) < Infinity) return;
  const candidates = recoverable(store, destination.id, since, NEVER, PROBE_CANDIDATES);
  const [failed] = candidates.toSorted((a, b) => (a.triedAt ?? 0) - (b.triedAt ?? 0));
  if (!failed) return;
  const job = newJob(failed, destination.id, null, now);
  return { ...job, trigger: 'redeliver', firstNumber: failed.attempts + 1, once: 'probe' } satisfies Job;
}

export function claimProbe(store: Store, destination: SealedDestination, now: number): Lease[] {
  const { id } = destination;
  const { outage } = stateOf(store, id);
  if (!outage || (probeDueAt(store, destination) ?? Infinity) > now) return [];
  const next = { outage: { ...outage, probeAt: nextProbeAt(outage.since, destination, now) } };

  if (destination.recovery.healthUrl) {
    const expiresAt = takeRateSlot(store, destination, now) + leaseMs(destination);
    changeState(store, id, { ...next, healthProbeUntil: expiresAt });
    return [{ kind: 'health', destinationId: id, settingsVersion: settingsOf(store).version, expiresAt }];
  }
  changeState(store, id, next);
  const job =
    leastRecentlyTried(store, id, NEVER, 1, now)[0] ?? jobForFailedDelivery(store, destination, outage.since, now);
  return job ? [grantWithEvent(store, job, destination, true, now)] : [];
}
