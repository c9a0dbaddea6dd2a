// Which events the log has yet to hear of. New ones lie beyond a cursor and cost no write.
import { loggedSlot, nextStamp } from './stamps.ts';
import { note, type Store } from './store.ts';

/** Runs ahead of the stored cursor while a batch is on its way to the log. */
export const readThrough = note((store) => ({ seq: loggedSlot.get(store).seq }));

export function markChanged(store: Store, seq: number, now: number) {
  if (seq <= readThrough(store).seq) markGone(store, seq, now);
}

/** Unconditional, since the cursor would not come across a deleted row, and an earlier instance may have logged it. */
export function markGone(store: Store, seq: number, now: number) {
  store.put('changed', { seq, stamp: nextStamp(store, now) });
}
