import { stampAfter } from '../core/ids.ts';
import { note, type Store, stateSlot } from './store.ts';

/** How far the log has come: every arrival up to `seq`, and every rollup up to `stamp`. */
export const loggedSlot = stateSlot('logged', { seq: 0, stamp: 0 });

/** That of the latest batch for the log, where only a higher stamp replaces a row. */
export const batchStampSlot = stateSlot('batchStamp', 0);

const last = note((store) => ({
  stamp: Math.max(
    store.number('SELECT max(seq) FROM arrivals'),
    store.number('SELECT max(seq) FROM jobs'),
    store.number('SELECT max(stamp) FROM changed'),
    store.number('SELECT max(stamp) FROM rollups'),
    batchStampSlot.get(store),
  ),
}));

/** Higher than any before it, also when the clock has stepped back. */
export function nextStamp(store: Store, now: number): number {
  const state = last(store);
  state.stamp = stampAfter(state.stamp, now);
  return state.stamp;
}
