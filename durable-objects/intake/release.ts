import { type Claim, claimOfReleased, type Dedup, originalOfHeld } from '../../core/dedup.ts';
import { admissionColumns, heldAs, summaryOf, updateArrival } from '../arrivals.ts';
import { markGone } from '../changes.ts';
import { count } from '../counts.ts';
import { budgetTotals } from '../erase.ts';
import type { Admission, HeldAs } from '../protocol.ts';
import { note, type Store } from '../store.ts';
import { countsOfAccepted } from './accept.ts';
import { claimKey, claimsAround } from './dedup.ts';
import { addWork } from './work.ts';

export type Release = { status: 'released' } | { status: 'deduplicated'; seq: number } | { status: 'not_held' };

/** By dedup key, the claims that a dry run's calls would have made. They carry over from one page to the next. */
const dryRunClaims = note(() => new Map<string, Claim>());

/** Which of these held calls, oldest first, a release would drop as repeats. */
export function previewRepeats(
  store: Store,
  calls: readonly { seq: number; dedup: Dedup | null }[],
  page: { first: boolean; last: boolean },
  now: number,
): number[] {
  const claims = dryRunClaims(store);
  if (page.first) claims.clear();
  const repeats: number[] = [];
  for (const { seq, dedup } of calls) {
    if (!dedup) continue;
    const pretended = claims.get(dedup.key);
    const known = [...claimsAround(store, dedup.key, seq), ...(pretended ? [pretended] : [])];
    if (originalOfHeld(dedup, seq, known) === null) claims.set(dedup.key, claimOfReleased(dedup, seq, now));
    else repeats.push(seq);
  }
  if (page.last) claims.clear();
  return repeats;
}

/** Turns a kept call that now verifies, or a repeat that is to run anyway, into an accepted event. */
export function release(store: Store, seq: number, held: HeldAs, admission: Admission, now: number): Release {
  const row = summaryOf(store, seq);
  if (!row || heldAs(row.budget) !== held) return { status: 'not_held' };
  budgetTotals(store).clear();
  if (held === 'signature') count(store, { released: 1 }, now);
  const columns = { ...admissionColumns(admission), sealed: null };

  const { dedup } = admission;
  const repeatOf = dedup && originalOfHeld(dedup, seq, claimsAround(store, dedup.key, seq));
  if (repeatOf !== null) {
    store.update('arrivals', { seq }, { ...columns, isEvent: 0, budget: 'repeat', repeatOf, counts: null });
    // Its row leaves the log, and with it the count of its refusal.
    count(store, { deduplicated: 1, refused: Number(row.budget === 'signature') }, now);
    markGone(store, seq, now);
    return { status: 'deduplicated', seq: repeatOf };
  }

  if (dedup) claimKey(store, dedup, seq, claimOfReleased(dedup, seq, now).claimedAt);
  updateArrival(store, seq, { ...columns, isEvent: 1, budget: null, releasedAt: now }, now);
  count(store, countsOfAccepted(admission), now);
  store.onceCommitted(store.announce);
  const trigger = row.source === 'test' ? 'test' : 'initial';
  addWork(store, seq, admission.routes, { trigger, firstNumber: 1, runsFlow: true }, now);
  return { status: 'released' };
}
