// What this webhook's events have set off on others.
import { linkLimits } from '../../core/limits.ts';
import { type Database, stateSlot } from './database.ts';
import { settingsOf } from './settings.ts';

/** Takes one from the budget that an event's descendants share. A firing that is tried again has had its share. */
export function spendOnDescendant(db: Database, seq: number, key: string): boolean {
  // The budget goes with the event's runs. Once those have expired, the depth is limit enough.
  if (!db.first('SELECT 1 FROM runs WHERE seq = ?', seq)) return true;
  if (db.first('SELECT 1 FROM descendants WHERE seq = ? AND key = ?', seq, key)) return true;
  if (db.number('SELECT count(*) FROM descendants WHERE seq = ?', seq) >= linkLimits.descendants) return false;
  db.put('descendants', { seq, key });
  return true;
}

export const resetDescendants = (db: Database, seq: number) => db.run('DELETE FROM descendants WHERE seq = ?', seq);

export type FiringCounts = Record<string, { count: number; lastAt: number }>;

export const firingCounts = stateSlot<FiringCounts>('firings', {});

/** A tool is counted as `NODE/WEBHOOK`, and forgotten with the next change of the flow that drops it. */
export function countFirings(db: Database, ids: readonly string[], now: number) {
  if (ids.length === 0) return;
  const { links, flow } = settingsOf(db);
  const known = [...links.map(({ id }) => id), ...(flow?.toolIds ?? [])];
  const before = firingCounts.get(db);
  const counted = known.flatMap((id): [string, FiringCounts[string]][] => {
    const more = ids.filter((each) => each === id).length;
    const entry = more > 0 ? { count: (before[id]?.count ?? 0) + more, lastAt: now } : before[id];
    return entry ? [[id, entry]] : [];
  });
  firingCounts.set(db, Object.fromEntries(counted));
}
