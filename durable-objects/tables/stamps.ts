import { stampAfter } from '../../core/ids.ts';
import { cursorsOf } from './cursors.ts';
import { inMemory, type Database } from './database.ts';

const stamps = inMemory((db) => {
  const { logged, countsLogged, logStamp } = cursorsOf(db);
  const stored = db.number(`SELECT max(stamp) FROM (SELECT max(seq) AS stamp FROM arrivals
    UNION ALL SELECT max(seq) FROM jobs UNION ALL SELECT max(stamp) FROM changed
    UNION ALL SELECT stamp FROM counts WHERE startsAt = (SELECT max(startsAt) FROM counts))`);
  const atStart = Math.max(stored, logged, countsLogged, logStamp);
  return { atStart, last: atStart };
});

/** Whatever has a higher stamp was made since this ledger last woke. */
export const stampAtStart = (db: Database) => stamps(db).atStart;

/** Higher than any before it, also when the clock has stepped back. */
export function nextStamp(db: Database, now: number): number {
  const state = stamps(db);
  state.last = stampAfter(state.last, now);
  return state.last;
}
