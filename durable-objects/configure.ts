import type { LedgerSettings, Tombstone } from '../core/ledger-settings.ts';
import { DAY_MS } from '../core/units.ts';
import { orphanSweepSlot } from './chores/objects.ts';
import { purgeSlot, webhookPurgeSlot } from './chores/purge.ts';
import { closing } from './intake/accept.ts';
import { expectWork } from './jobs/expect-work.ts';
import { gateOf } from './jobs/gate.ts';
import { tryAgainNow } from './jobs/health.ts';
import { forgetState } from './jobs/target-state.ts';
import { settingsSlot } from './settings.ts';
import type { Store } from './store.ts';

function applyDestinationChanges(store: Store, before: LedgerSettings, after: LedgerSettings, now: number) {
  for (const old of before.destinations) {
    const { id } = old;
    const current = after.destinations.find((destination) => destination.id === id);
    if (!current) {
      store.run('DELETE FROM jobs WHERE target = ?', id);
      forgetState(store, id);
      purgeSlot.set(store, { destinationIds: [...purgeSlot.get(store).destinationIds, id], after: [0, 0] });
      continue;
    }
    // An edit to a failing destination is likely the fix.
    if (current.sealed !== old.sealed) tryAgainNow(store, id, now);
    if (current.ratePerSecond !== old.ratePerSecond) gateOf(store, id).nextStartAt = 0;
  }
}

/** Takes only a higher version, and nothing after a tombstone. */
export function configure(store: Store, next: LedgerSettings | Tombstone, now: number) {
  const before = settingsSlot.get(store);
  if (before && ('deleted' in before || before.version >= next.version)) return;
  settingsSlot.set(store, next);
  closing(store).until = 0;
  expectWork(store);
  if ('deleted' in next) webhookPurgeSlot.set(store, { dueAt: now, last: false });
  else if (before) applyDestinationChanges(store, before, next, now);
  else orphanSweepSlot.set(store, { dueAt: now + DAY_MS });
}
