import type { Claim, Dedup } from '../../core/dedup.ts';
import { SECOND_MS } from '../../core/units.ts';
import { oldestHeldAt } from '../arrivals.ts';
import type { Store } from '../store.ts';

/** The event that something which arrived at this time repeats. */
export function originalOf(store: Store, dedup: Dedup | null, arrivedAt: number): number | null {
  if (!dedup) return null;
  const query = 'SELECT seq FROM dedup WHERE key = ? AND fingerprint IS ? AND claimedAt > ?';
  return store.value(query, dedup.key, dedup.fingerprint, arrivedAt - dedup.windowSeconds * SECOND_MS);
}

/** A key's row has its latest claim. An earlier claim that a held call may need is stored under this name. */
const earlierKey = (key: string, seq: number) => `${key}@${String(seq).padStart(16, '0')}`;

const CLAIMS = 'SELECT seq, fingerprint, claimedAt, expiresAt FROM dedup';

/** The key's latest claim, and the earlier ones on either side of this arrival. */
export const claimsAround = (store: Store, key: string, seq: number): Claim[] => [
  ...store.all<Claim>(`${CLAIMS} WHERE key = ?`, key),
  ...store.all<Claim>(`${CLAIMS} WHERE key > ? AND key < ? ORDER BY key DESC LIMIT 1`, `${key}@`, earlierKey(key, seq)),
  ...store.all<Claim>(`${CLAIMS} WHERE key > ? AND key < ? ORDER BY key LIMIT 1`, earlierKey(key, seq), `${key}@~`),
];

export function claimKey(store: Store, dedup: Dedup | null, seq: number, claimedAt: number) {
  if (!dedup) return;
  const { key, fingerprint, windowSeconds } = dedup;
  const claim = { seq, fingerprint, claimedAt, expiresAt: claimedAt + windowSeconds * SECOND_MS };
  const stored = store.first<typeof claim>(`${CLAIMS} WHERE key = ?`, key);
  const [earlier, latest] = stored && stored.seq > seq ? [claim, stored] : [stored, claim];
  if (earlier && earlier.expiresAt > (oldestHeldAt(store) ?? Infinity))
    store.put('dedup', { ...earlier, key: earlierKey(key, earlier.seq) });
  if (latest === claim) store.put('dedup', { ...claim, key });
}

const KEYS_PER_SWEEP = 2000;

export function sweepDedupKeys(store: Store, after: string, now: number) {
  const query = 'SELECT key FROM dedup WHERE key > ? ORDER BY key LIMIT 1 OFFSET ?';
  const last = store.first<{ key: string }>(query, after, KEYS_PER_SWEEP)?.key;
  // Releasing a held call needs the keys that were live when it arrived, and all later ones.
  const neededFrom = Math.min(now, oldestHeldAt(store) ?? now);
  store.run('DELETE FROM dedup WHERE key > ? AND key <= ? AND expiresAt < ?', after, last ?? '~', neededFrom);
  return last;
}
