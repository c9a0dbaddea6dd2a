import type { Claim, Dedup } from '../../core/ingress/dedup.ts';
import { SECOND_MS } from '../../core/units.ts';
import { oldestHeldAt } from './arrivals.ts';
import type { Database } from './database.ts';

/** The event that something which arrived at this time repeats. */
export function originalOf(db: Database, dedup: Dedup | null, arrivedAt: number): number | null {
  if (!dedup) return null;
  const query = 'SELECT seq FROM dedup WHERE key = ? AND fingerprint IS ? AND claimedAt > ?';
  return db.value(query, dedup.key, dedup.fingerprint, arrivedAt - dedup.windowSeconds * SECOND_MS);
}

/** A key's row has its latest claim. An earlier claim that a held call may need is stored under this name. */
const earlierKey = (key: string, seq: number) => `${key}@${String(seq).padStart(16, '0')}`;

const CLAIMS = 'SELECT seq, fingerprint, claimedAt, expiresAt FROM dedup';

/** The key's latest claim, and the earlier ones on either side of this arrival. */
export const claimsAround = (db: Database, key: string, seq: number): Claim[] => [
  ...db.all<Claim>(`${CLAIMS} WHERE key = ?`, key),
  ...db.all<Claim>(`${CLAIMS} WHERE key > ? AND key < ? ORDER BY key DESC LIMIT 1`, `${key}@`, earlierKey(key, seq)),
  ...db.all<Claim>(`${CLAIMS} WHERE key > ? AND key < ? ORDER BY key LIMIT 1`, earlierKey(key, seq), `${key}@~`),
];

export function claimKey(db: Database, dedup: Dedup | null, seq: number, claimedAt: number) {
  if (!dedup) return;
  const { key, fingerprint, windowSeconds } = dedup;
  const claim = { seq, fingerprint, claimedAt, expiresAt: claimedAt + windowSeconds * SECOND_MS };
  const stored = db.first<typeof claim>(`${CLAIMS} WHERE key = ?`, key);
  const [earlier, latest] = stored && stored.seq > seq ? [claim, stored] : [stored, claim];
  if (earlier && earlier.expiresAt > (oldestHeldAt(db) ?? Infinity))
    db.put('dedup', { ...earlier, key: earlierKey(key, earlier.seq) });
  if (latest === claim) db.put('dedup', { ...claim, key });
}

const KEYS_PER_SWEEP = 2000;

export function sweepDedupKeys(db: Database, after: string, now: number) {
  const query = 'SELECT key FROM dedup WHERE key > ? ORDER BY key LIMIT 1 OFFSET ?';
  const last = db.first<{ key: string }>(query, after, KEYS_PER_SWEEP)?.key;
  // Releasing a held call needs the keys that were live when it arrived, and all later ones.
  const neededFrom = Math.min(now, oldestHeldAt(db) ?? now);
  db.run('DELETE FROM dedup WHERE key > ? AND key <= ? AND expiresAt < ?', after, last ?? '~', neededFrom);
  return last;
}
