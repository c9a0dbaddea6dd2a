// What listeners' handlers answered. Nothing else in the ledger reads these.
import type { ListenerReply } from '../../core/api/listen.ts';
import { listenLimits } from '../../core/limits.ts';
import { nextStamp } from '../stamps.ts';
import type { Store } from '../store.ts';

const isReadable = (store: Store, seq: number) =>
  store.first('SELECT 1 FROM arrivals WHERE seq = ? AND isEvent = 1 AND budget IS NULL AND expired = 0', seq);

/** False if the event has gone meanwhile. A listener that reports twice replaces its own reply. */
export function recordReply(store: Store, seq: number, listener: string, reply: ListenerReply, now: number): boolean {
  if (!isReadable(store, seq)) return false;
  store.put('listener_replies', { seq, listener, stamp: nextStamp(store, now), record: JSON.stringify(reply) });
  const newest = 'SELECT listener FROM listener_replies WHERE seq = ?1 ORDER BY stamp DESC LIMIT ?2';
  store.run(
    `DELETE FROM listener_replies WHERE seq = ?1 AND listener NOT IN (${newest})`,
    seq,
    listenLimits.repliesPerEvent,
  );
  return true;
}

export function repliesTo(store: Store, seq: number): ListenerReply[] | undefined {
  if (!store.first('SELECT 1 FROM arrivals WHERE seq = ? AND isEvent = 1', seq)) return undefined;
  return store
    .all<{ record: string }>('SELECT record FROM listener_replies WHERE seq = ? ORDER BY stamp DESC', seq)
    .map(({ record }) => JSON.parse(record) as ListenerReply);
}

export const deleteReplies = (store: Store, seq: number) =>
  store.run('DELETE FROM listener_replies WHERE seq = ?', seq);
