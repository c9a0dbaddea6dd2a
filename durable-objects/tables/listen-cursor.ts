// The order in which listeners read events: by arrival, except that a released call takes its place when released.
import type { StoredArrival } from '../protocol.ts';
import { readArrival } from './arrivals.ts';
import type { Database } from './database.ts';
import { nextStamp } from './stamps.ts';

export interface NextEvent {
  cursor: number;
  /** Missing once the listener has caught up. */
  event?: StoredArrival;
}

/** Cursors have passed the call's own stamp while it was held. */
export function placeReleased(db: Database, seq: number, now: number) {
  db.update('arrivals', { seq }, { releasedStamp: nextStamp(db, now) });
}

export const latestCursor = (db: Database) =>
  Math.max(
    db.number('SELECT max(seq) FROM arrivals'),
    db.number('SELECT max(releasedStamp) FROM arrivals WHERE releasedStamp IS NOT NULL'),
  );

const NEXT_ARRIVED = `SELECT seq, seq AS cursor FROM arrivals
  WHERE seq > ? AND isEvent = 1 AND budget IS NULL AND releasedStamp IS NULL AND expired = 0 ORDER BY seq LIMIT 1`;
const NEXT_RELEASED = `SELECT seq, releasedStamp AS cursor FROM arrivals
  WHERE releasedStamp > ? AND expired = 0 ORDER BY releasedStamp LIMIT 1`;

export function eventAfter(db: Database, cursor: number): NextEvent {
  const [next] = [NEXT_ARRIVED, NEXT_RELEASED]
    .flatMap((query) => db.all<{ seq: number; cursor: number }>(query, cursor))
    .toSorted((a, b) => a.cursor - b.cursor);
  return next
    ? { cursor: next.cursor, event: readArrival(db, next.seq) }
    : { cursor: Math.max(cursor, latestCursor(db)) };
}
