// Which events have changed since the log got them. New ones lie beyond the log's cursor, and cost no row here.
import { nextStamp, stampAtStart } from './stamps.ts';
import { note, type Store } from './store.ts';

/** The last arrival that may have been sent to the log. The cursor is saved late, so after a start that is any. */
export const lastSent = note((store) => ({ seq: stampAtStart(store) }));

export const mayBeLogged = (store: Store, seq: number) => seq <= lastSent(store).seq;

/** The tables' modules call this whenever they write something that the log shows. */
export function markChanged(store: Store, seq: number, now: number) {
  if (mayBeLogged(store, seq)) markGone(store, seq, now);
}

/** Unconditional, so that a stamp above the deleted row's remains. */
export function markGone(store: Store, seq: number, now: number) {
  store.put('changed', { seq, stamp: nextStamp(store, now) });
}

export const someChanges = (store: Store, limit: number) =>
  store.all<{ seq: number; stamp: number }>('SELECT seq, stamp FROM changed LIMIT ?', limit);

/** Those that have changed again since `stamp` stay. */
export function forgetChanges(store: Store, seqs: number[], stamp: number) {
  const query = 'DELETE FROM changed WHERE seq IN (SELECT value FROM json_each(?)) AND stamp <= ?';
  store.run(query, JSON.stringify(seqs), stamp);
}
