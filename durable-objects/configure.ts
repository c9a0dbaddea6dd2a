import type { LedgerSettings, Snapshot } from '../core/ledger-settings.ts';
import { DAY_MS } from '../core/units.ts';
import { orphanSweepSlot } from './chores/objects.ts';
import { purgeSlot, webhookPurgeSlot } from './chores/purge.ts';
import { planSchedules } from './chores/schedules.ts';
import { closing } from './intake/accept.ts';
import { resetRate } from './jobs/gate.ts';
import { tryAgainNow } from './jobs/health.ts';
import { dropJobsOf } from './jobs/table.ts';
import { forgetState } from './jobs/target-state.ts';
import { writeJobs } from './jobs/unwritten.ts';
import { replaceFlow } from './runs/versions.ts';
import { settingsSlot } from './settings.ts';
import type { Store } from './store.ts';

function applyDestinationChanges(store: Store, before: LedgerSettings, after: LedgerSettings, now: number) {
  for (const old of before.destinations) {
    const { id } = old;
    const current = after.destinations.find((destination) => destination.id === id);
    if (!current) {
      dropJobsOf(store, id);
      forgetState(store, id);
      store.put('deleted_destinations', { id, name: old.name });
      purgeSlot.set(store, { destinationIds: [...purgeSlot.get(store).destinationIds, id], after: [0, 0] });
      continue;
    }
    // An edit to a failing destination is likely the fix.
    if (current.sealed !== old.sealed) tryAgainNow(store, id, now);
    if (current.ratePerSecond !== old.ratePerSecond) resetRate(store, id);
  }
}

/** Takes only a higher version, and nothing after a tombstone. */
export function configure(store: Store, snapshot: Snapshot, now: number) {
  const before = settingsSlot.get(store);
  if (before && ('deleted' in before || before.version >= snapshot.version)) return;
  closing(store).until = 0;
  if ('deleted' in snapshot) {
    settingsSlot.set(store, snapshot);
    return webhookPurgeSlot.set(store, { dueAt: now, last: false });
  }

  if (before) writeJobs(store);
  const { graph, ...next } = snapshot;
  settingsSlot.set(store, next);
  if (before) applyDestinationChanges(store, before, next, now);
  else orphanSweepSlot.set(store, { dueAt: now + DAY_MS });
  if (next.flow?.version !== before?.flow?.version)
    replaceFlow(store, next.flow && graph && { version: next.flow.version, flow: graph }, now);
  planSchedules(store, now);
}
