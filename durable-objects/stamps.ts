import { stampAfter } from '../core/ids.ts';
import { cursorsOf } from './cursors.ts';
import { note, type Store } from './store.ts';

const stamps = note((store) => {
  const { logged, countsLogged, logStamp } = cursorsOf(store);
  const stored = store.number(`SELECT max(stamp) FROM (SELECT max(seq) AS stamp FROM arrivals
    UNION ALL SELECT max(seq) FROM jobs UNION ALL SELECT max(stamp) FROM changed
    UNION ALL SELECT stamp FROM counts WHERE startsAt = (SELECT max(startsAt) FROM counts))`);
  const atStart = Math.max(stored, logged, countsLogged, logStamp);
  return { atStart, last: atStart };
});

/** Whatever has a higher stamp was made since this ledger last woke. */
export const stampAtStart = (store: Store) => stamps(store).atStart;

/** Higher than any before it, also when the clock has stepped back. */
export function nextStamp(store: Store, now: number): number {
  const state = stamps(store);
  state.last = stampAfter(state.last, now);
  return state.last;
}
