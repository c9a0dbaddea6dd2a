import { DAY_MS } from '../../core/units.ts';
import { oldestHeldAt } from '../arrivals.ts';
import { stateSlot } from '../store.ts';
import type { Chore } from './chore.ts';

const BATCH_KEYS = 2000;

const slot = stateSlot('dedup', { dueAt: 0, after: '' });

/** A daily walk over the keys, which is cheaper than an index on their expiry. */
export const expiringKeys: Chore = {
  name: 'Expiring dedup keys',
  dueAt: (store) => (store.first('SELECT 1 FROM dedup LIMIT 1') ? slot.get(store).dueAt : null),
  run: (store, now) =>
    store.transaction(() => {
      const { after } = slot.get(store);
      const query = 'SELECT key FROM dedup WHERE key > ? ORDER BY key LIMIT 1 OFFSET ?';
      const last = store.first<{ key: string }>(query, after, BATCH_KEYS)?.key;
      // Releasing a held call needs the keys that were live when it arrived, and all later ones.
      const neededFrom = Math.min(now, oldestHeldAt(store) ?? now);
      store.run('DELETE FROM dedup WHERE key > ? AND key <= ? AND expiresAt < ?', after, last ?? '~', neededFrom);
      slot.set(store, last ? { dueAt: now, after: last } : { dueAt: now + DAY_MS, after: '' });
    }),
};
