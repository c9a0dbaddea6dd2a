import type { LedgerSettings, Snapshot } from '../core/ledger-settings.ts';
import { DAY_MS } from '../core/units.ts';
import { closingSlot, webhookPurgeSlot } from './chores/purge.ts';
import { planSchedules } from './chores/schedules.ts';
import { saveCursors } from './cursors.ts';
import { closing } from './intake/accept.ts';
import { resetRate } from './jobs/gate.ts';
import { tryAgainNow } from './jobs/health.ts';
import { forgetState } from './jobs/target-state.ts';
import { replaceFlow } from './runs/versions.ts';
import { settingsSlot } from './settings.ts';
import type { Store } from './store.ts';

function applyDestinationChanges(store: Store, before: LedgerSettings, after: LedgerSettings, now: number) {
  for (const old of before.destinations) {
    const { id } = old;
    const current = after.destinations.find((destination) => destination.id === id);
    if (!current) {
      forgetState(store, id);
      store.put('deleted_destinations', { id, name: old.name });
      closingSlot.set(store, [...closingSlot.get(store), id]);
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

  const { graph, ...next } = snapshot;
  settingsSlot.set(store, next);
  if (before) applyDestinationChanges(store, before, next, now);
  else saveCursors(store, { dailyAt: now + DAY_MS, rolledUpTo: now });
  if (next.flow?.version !== before?.flow?.version)
    replaceFlow(store, next.flow && graph && { version: next.flow.version, flow: graph }, now);
  planSchedules(store, now);
}
