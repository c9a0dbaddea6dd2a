import { isoTimeOrNull } from '../../core/api/common.ts';
import type { DestinationState } from '../../core/api/destination.ts';
import { circuitOf, healthOf } from '../../core/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { searchLimits } from '../../core/limits.ts';
import { logLagMs } from '../chores/outbox.ts';
import { countDeadLetters, countRecoverable } from '../deliveries.ts';
import { isPaused } from '../jobs/gate.ts';
import { GONE_REASON } from '../jobs/health.ts';
import { probeDueAt, recoverySince } from '../jobs/probes.ts';
import { countBacklog, oldestCreatedAt, RUNS } from '../jobs/table.ts';
import { stateOf } from '../jobs/target-state.ts';
import { countFailedRuns } from '../runs/table.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { ongoingRefusal } from './refusals.ts';

export interface LedgerStatus {
  destinations: Record<string, DestinationState>;
  refusal: ReturnType<typeof ongoingRefusal>;
  logLagMs: number;
  sizeBytes: number;
}

/** A ledger has one thread, so no count may read all of a large backlog. */
const MOST = searchLimits.countedDeliveries;

function oldestPendingAt(store: Store, destinationId: string) {
  const time = oldestCreatedAt(store, destinationId, searchLimits.datedDeliveries);
  return isoTimeOrNull(time < Infinity ? time : null);
}

export const undelivered = (store: Store, destinationId: string) => ({
  backlog: countBacklog(store, destinationId, MOST),
  deadLetters: countDeadLetters(store, destinationId, 0, MOST),
});

export const unfinishedRuns = (store: Store) => ({
  backlog: countBacklog(store, RUNS, MOST),
  deadLetters: countFailedRuns(store, MOST),
});

function awaitingRecovery(store: Store, destination: SealedDestination) {
  const since = recoverySince(store, destination);
  return since === null ? 0 : countRecoverable(store, destination.id, since, MOST);
}

function destinationState(store: Store, destination: SealedDestination, now: number): DestinationState {
  const { outage, gone } = stateOf(store, destination.id);
  const circuitState = circuitOf(outage, destination, now);
  return {
    health: healthOf(outage, destination),
    circuitState,
    circuitOpenUntil: isoTimeOrNull(circuitState === 'open' ? outage?.openUntil : null),
    paused: destination.paused || gone,
    pausedReason: gone ? GONE_REASON : null,
    failuresInARow: outage?.failures ?? 0,
    failingSince: isoTimeOrNull(outage?.since),
    lastError: outage?.lastError ?? null,
    nextProbeAt: isoTimeOrNull(isPaused(store, destination) ? null : probeDueAt(store, destination)),
    ...undelivered(store, destination.id),
    awaitingRecovery: awaitingRecovery(store, destination),
    oldestPendingAt: oldestPendingAt(store, destination.id),
  };
}

export function ledgerStatus(store: Store, now: number): LedgerStatus {
  const { destinations } = settingsOf(store);
  return {
    destinations: Object.fromEntries(destinations.map((each) => [each.id, destinationState(store, each, now)])),
    refusal: ongoingRefusal(store),
    logLagMs: logLagMs(store, now),
    sizeBytes: store.storage.sql.databaseSize,
  };
}
