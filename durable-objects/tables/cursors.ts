// How far the ledger's walks over its rows have come. Passing a row twice does no harm, and a read costs a thousandth of
// a write, so the cursors are saved only now and then: a lone event pays nothing for them.
import { cached, type Database, stateSlot } from './database.ts';

const START = {
  /** The log has every arrival up to this `seq`. */
  logged: 0,
  /** And every minute's counts up to this stamp. */
  countsLogged: 0,
  /** The highest stamp that the log may have. */
  logStamp: 0,
  /** The last write to the log failed. */
  logFailing: false,
  /** While the log is being rebuilt, the arrivals below this `seq` are still to be sent. */
  rebuildBelow: 0,
  /** The number of the latest rebuild. */
  rebuild: 0,
  /** The log's rollups are made up to this time, and so many rows have been sent since. */
  rolledUpTo: 0,
  rowsSinceRollUp: 0,
  /** No arrival up to this `seq` has a first attempt without a job's row. */
  firstAttemptsAfter: 0,
  /** For each retention period: the last `seq` passed, and when the arrivals left behind are next looked at. */
  eventDays: 0,
  eventDaysLeftAt: 0,
  deliveryDays: 0,
  deliveryDaysLeftAt: 0,
  /** When the daily sweep is next due. */
  dailyAt: 0,
};

type Cursors = typeof START;

const ROWS_PER_SAVE = 20;

const saved = stateSlot<Partial<Cursors>>('cursors', {});

const current = cached((db) => ({ cursors: { ...START, ...saved.get(db) }, unsavedRows: 0 }));

export const cursorsOf = (db: Database): Readonly<Cursors> => current(db).cursors;

export function moveCursors(db: Database, changes: Partial<Cursors>, rowsPassed: number) {
  const state = current(db);
  state.cursors = { ...state.cursors, ...changes };
  state.unsavedRows += rowsPassed;
  if (state.unsavedRows < ROWS_PER_SAVE) return;
  saved.set(db, state.cursors);
  state.unsavedRows = 0;
}

export const saveCursors = (db: Database, changes: Partial<Cursors>) => moveCursors(db, changes, Infinity);
