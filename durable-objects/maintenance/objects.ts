// Keeps R2 free of bodies that no row refers to.
import { timeOfObjectKey } from '../../core/ids.ts';
import { DAY_MS, SECOND_MS } from '../../core/units.ts';
import { discardBody, discardedKeys, forgetObjects } from '../tables/bodies.ts';
import type { Database } from '../tables/database.ts';
import { liveSettings, settingsOf } from '../tables/settings.ts';
import type { Task } from '../task.ts';

/** A request whose answer was lost comes again with the same body, and may then be accepted. */
const GRACE_MS = 30 * SECOND_MS;

const deletableAt = (key: string) => timeOfObjectKey(key) + GRACE_MS;

export const discardedObjects: Task = {
  name: 'Deleting bodies from R2',
  dueAt: (db) => discardedKeys(db, 1).map(deletableAt)[0] ?? null,
  async run(db, now) {
    const keys = discardedKeys(db, 500).filter((key) => deletableAt(key) <= now);
    await db.env.BODIES.delete(keys);
    forgetObjects(db, keys);
  },
};

/** A body is written before `accept`, so one whose call then failed is left behind. */
export async function sweepOrphans(db: Database, after: string, now: number) {
  const listed = await db.env.BODIES.list({
    prefix: `${settingsOf(db).ledger}/`,
    startAfter: after || undefined,
  });
  const old = listed.objects.filter(({ key }) => timeOfObjectKey(key) < now - DAY_MS);
  if (liveSettings(db)) for (const { key, size } of old) discardBody(db, { key, size });
  return listed.truncated ? listed.objects.at(-1)?.key : undefined;
}
