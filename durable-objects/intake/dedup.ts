import type { Dedup } from '../../core/dedup.ts';
import { SECOND_MS } from '../../core/units.ts';
import type { Store } from '../store.ts';

/** The event that something which arrived at this time repeats. */
export function originalOf(store: Store, dedup: Dedup | null, arrivedAt: number): number | null {
  if (!dedup) return null;
  const query = 'SELECT seq FROM dedup WHERE key = ? AND fingerprint IS ? AND claimedAt > ?';
  return store.value(query, dedup.key, dedup.fingerprint, arrivedAt - dedup.windowSeconds * SECOND_MS);
}

export function claimKey(store: Store, dedup: Dedup | null, seq: number, now: number) {
  if (!dedup) return;
  const { key, fingerprint, windowSeconds } = dedup;
  store.put('dedup', { key, fingerprint, seq, claimedAt: now, expiresAt: now + windowSeconds * SECOND_MS });
}
