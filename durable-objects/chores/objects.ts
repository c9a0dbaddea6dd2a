// Keeps R2 free of bodies that no row refers to.
import { timeOfObjectKey } from '../../core/ids.ts';
import { DAY_MS, SECOND_MS } from '../../core/units.ts';
import { discardBody } from '../bodies.ts';
import { liveSettings, settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import type { Chore } from './chore.ts';

/** A request whose answer was lost comes again with the same body, and may then be accepted. */
const GRACE_MS = 30 * SECOND_MS;

/** Oldest first, since a key starts with its time. */
const discardedKeys = (store: Store, limit: number) =>
  store
    .all<{ key: string }>('SELECT key FROM objects WHERE discarded = 1 ORDER BY key LIMIT ?', limit)
    .map(({ key }) => key);

const deletableAt = (key: string) => timeOfObjectKey(key) + GRACE_MS;

export const discardedObjects: Chore = {
  name: 'Deleting bodies from R2',
  dueAt: (store) => discardedKeys(store, 1).map(deletableAt)[0] ?? null,
  async run(store, now) {
    const keys = discardedKeys(store, 500).filter((key) => deletableAt(key) <= now);
    await store.env.BODIES.delete(keys);
    store.run('DELETE FROM objects WHERE key IN (SELECT value FROM json_each(?))', JSON.stringify(keys));
  },
};

/** A body is written before `accept`, so one whose call then failed is left behind. */
export async function sweepOrphans(store: Store, after: string, now: number) {
  const listed = await store.env.BODIES.list({
    prefix: `${settingsOf(store).ledger}/`,
    startAfter: after || undefined,
  });
  const old = listed.objects.filter(({ key }) => timeOfObjectKey(key) < now - DAY_MS);
  if (liveSettings(store)) for (const { key, size } of old) discardBody(store, { key, size });
  return listed.truncated ? listed.objects.at(-1)?.key : undefined;
}
