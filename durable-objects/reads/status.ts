import { isoTimeOrNull } from '../../core/api/common.ts';
import type { DestinationState } from '../../core/api/destination.ts';
import { circuitOf, healthOf } from '../../core/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { searchLimits } from '../../core/limits.ts';
import { oldestUnloggedAt } from '../chores/outbox.ts';
import { DEAD_LETTERS } from '../deliveries.ts';
import { isPaused } from '../jobs/gate.ts';
import { GONE_REASON } from '../jobs/health.ts';
import { probeDueAt, RECOVERABLE, recoverySince } from '../jobs/probes.ts';
import { RUNS } from '../jobs/table.ts';
import { stateOf } from '../jobs/target-state.ts';
import { writeJobs } from '../jobs/unwritten.ts';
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
const countOf = (store: Store, rows: string, ...bindings: string[]) =>
  store.number(`SELECT count(*) FROM (SELECT 1 FROM ${rows} LIMIT ?)`, ...bindings, searchLimits.countedDeliveries);

/** A probe made with a failed delivery is a job too, but no backlog. */
const BACKLOG = "jobs WHERE target = ? AND (state != 'leased' OR progress ->> 'once' IS NOT 'probe')";

/** No index has jobs by age, since that would cost each of them a written row. */
function oldestPendingAt(store: Store, destinationId: string) {
  const query = `SELECT min(createdAt) FROM (SELECT createdAt FROM ${BACKLOG} AND state = ? ORDER BY dueAt LIMIT ?)`;
  const times = ['waiting', 'retrying', 'leased', 'parked'].flatMap(
    (state) => store.value(query, destinationId, state, searchLimits.datedDeliveries) ?? [],
  );
  return isoTimeOrNull(times.length > 0 ? Math.min(...times) : null);
}

export function undelivered(store: Store, destinationId: string) {
  writeJobs(store);
  return { backlog: countOf(store, BACKLOG, destinationId), deadLetters: countOf(store, DEAD_LETTERS, destinationId) };
}

export const unfinishedRuns = (store: Store) => ({
  backlog: countOf(store, 'jobs WHERE target = ?', RUNS),
  deadLetters: countOf(store, "runs WHERE status = 'failed' AND trigger != 'test'"),
});

function awaitingRecovery(store: Store, destination: SealedDestination) {
  const since = recoverySince(store, destination);
  const query = `SELECT count(*) FROM (SELECT 1 ${RECOVERABLE} LIMIT ?)`;
  return since === null ? 0 : store.number(query, destination.id, since, searchLimits.countedDeliveries);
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
    logLagMs: Math.max(0, now - (oldestUnloggedAt(store) ?? now)),
    sizeBytes: store.storage.sql.databaseSize,
  };
}
