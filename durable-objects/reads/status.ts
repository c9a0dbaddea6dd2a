import { isoTimeOrNull } from '../../core/api/common.ts';
import type { DestinationState } from '../../core/api/destination.ts';
import { circuitOf, healthOf } from '../../core/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { oldestUnloggedAt } from '../chores/outbox.ts';
import { isHeld, probeDueAt } from '../jobs/gate.ts';
import { GONE_REASON } from '../jobs/health.ts';
import { RUNS } from '../jobs/table.ts';
import { stateOf } from '../jobs/target-state.ts';
import { writeJobs } from '../jobs/unwritten.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';

export interface LedgerStatus {
  destinations: Record<string, DestinationState>;
  logLagMs: number;
  sizeBytes: number;
}

export function undelivered(store: Store, destinationId: string) {
  writeJobs(store);
  // A probe made with a failed delivery is a job too, but no backlog.
  const jobs = `SELECT count(*) AS backlog, min(createdAt) AS oldest FROM jobs
    WHERE target = ? AND (state != 'leased' OR progress ->> 'once' IS NOT 'probe')`;
  const { backlog = 0, oldest } = store.first<{ backlog: number; oldest: number | null }>(jobs, destinationId) ?? {};
  const failed = "SELECT count(*) FROM deliveries WHERE status = 'failed' AND destinationId = ? AND cause != 'test'";
  return { backlog, oldestPendingAt: isoTimeOrNull(oldest), deadLetters: store.number(failed, destinationId) };
}

export const unfinishedRuns = (store: Store) => ({
  backlog: store.number('SELECT count(*) FROM jobs WHERE target = ?', RUNS),
  deadLetters: store.number("SELECT count(*) FROM runs WHERE status = 'failed' AND trigger != 'test'"),
});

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
    nextProbeAt: isoTimeOrNull(isHeld(store, destination) ? null : probeDueAt(store, destination)),
    ...undelivered(store, destination.id),
  };
}

export function ledgerStatus(store: Store, now: number): LedgerStatus {
  const { destinations } = settingsOf(store);
  return {
    destinations: Object.fromEntries(destinations.map((each) => [each.id, destinationState(store, each, now)])),
    logLagMs: Math.max(0, now - (oldestUnloggedAt(store) ?? now)),
    sizeBytes: store.storage.sql.databaseSize,
  };
}
