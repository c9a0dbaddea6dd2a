import type { DestinationState } from '../../core/api/destination.ts';
import { circuitOf, healthOf } from '../../core/delivery/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { searchLimits } from '../../core/limits.ts';
import { isoTimeOrNull } from '../../core/time.ts';
import { isPaused } from '../dispatch/gate.ts';
import { probeDueAt, recoverySince } from '../dispatch/probes.ts';
import { GONE_REASON } from '../record/health.ts';
import type { Database } from '../tables/database.ts';
import { countDeadLetters, countRecoverable } from '../tables/deliveries.ts';
import { stateOf } from '../tables/destination-state.ts';
import { countBacklog, oldestCreatedAt, RUNS } from '../tables/jobs.ts';
import { countFailedRuns } from '../tables/runs.ts';
import { settingsOf } from '../tables/settings.ts';
import { ongoingRefusal } from './refusals.ts';

export interface LedgerStatus {
  destinations: Record<string, DestinationState>;
  refusal: ReturnType<typeof ongoingRefusal>;
  logLagMs: number;
  sizeBytes: number;
}

/** A ledger has one thread, so no count may read all of a large backlog. */
const MOST = searchLimits.countedDeliveries;

function oldestPendingAt(db: Database, destinationId: string) {
  const time = oldestCreatedAt(db, destinationId, searchLimits.datedDeliveries);
  return isoTimeOrNull(time < Infinity ? time : null);
}

export const undelivered = (db: Database, destinationId: string) => ({
  backlog: countBacklog(db, destinationId, MOST),
  deadLetters: countDeadLetters(db, destinationId, 0, MOST),
});

export const unfinishedRuns = (db: Database) => ({
  backlog: countBacklog(db, RUNS, MOST),
  deadLetters: countFailedRuns(db, MOST),
});

function awaitingRecovery(db: Database, destination: SealedDestination) {
  const since = recoverySince(db, destination);
  return since === null ? 0 : countRecoverable(db, destination.id, since, MOST);
}

function destinationState(db: Database, destination: SealedDestination, now: number): DestinationState {
  const { outage, gone } = stateOf(db, destination.id);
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
    nextProbeAt: isoTimeOrNull(isPaused(db, destination) ? null : probeDueAt(db, destination)),
    ...undelivered(db, destination.id),
    awaitingRecovery: awaitingRecovery(db, destination),
    oldestPendingAt: oldestPendingAt(db, destination.id),
  };
}

export function ledgerStatus(db: Database, now: number): Omit<LedgerStatus, 'logLagMs'> {
  const { destinations } = settingsOf(db);
  return {
    destinations: Object.fromEntries(destinations.map((each) => [each.id, destinationState(db, each, now)])),
    refusal: ongoingRefusal(db),
    sizeBytes: db.storage.sql.databaseSize,
  };
}
