// Once a day, a ledger walks its dedup keys and its bodies in R2. That is cheaper than an index on their expiry.
import { DAY_MS } from '../../core/units.ts';
import { deleteCountsBefore } from '../counts.ts';
import { cursorsOf, saveCursors } from '../cursors.ts';
import { sweepDedupKeys } from '../intake/dedup.ts';
import { liveSettings } from '../settings.ts';
import { note, type Store } from '../store.ts';
import type { Chore } from './chore.ts';
import { sweepOrphans } from './objects.ts';

/** Takes one step, and gives the key to go on after, or nothing at the end. */
type Sweep = (store: Store, after: string, now: number) => string | undefined | Promise<string | undefined>;

const sweeps: Sweep[] = [sweepDedupKeys, sweepOrphans];

const progress = note(() => ({ sweep: 0, after: '' }));

export const dailySweeps: Chore = {
  name: 'The daily sweep',
  dueAt: (store) => cursorsOf(store).dailyAt,
  async run(store, now) {
    const state = progress(store);
    for (const sweep of sweeps.slice(state.sweep)) {
      state.after = (await sweep(store, state.after, now)) ?? '';
      if (state.after || !liveSettings(store)) return;
      state.sweep += 1;
    }
    state.sweep = 0;
    deleteCountsBefore(store, now - (liveSettings(store)?.retention.deliveryDays ?? 0) * DAY_MS - DAY_MS);
    // An idle webhook's only write of the day.
    saveCursors(store, { dailyAt: now + DAY_MS });
  },
};
