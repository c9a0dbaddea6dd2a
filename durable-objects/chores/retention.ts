// Lets go of what has been finished for long enough. The log applies the same periods by itself.
import { stampAt, timeOfStamp } from '../../core/ids.ts';
import { DAY_MS, HOUR_MS } from '../../core/units.ts';
import { type ArrivalSummary, SUMMARY_COLUMNS, summaryOf } from '../arrivals.ts';
import { discardObjects } from '../bodies.ts';
import { markChanged } from '../changes.ts';
import { deliveriesOf } from '../deliveries.ts';
import { deleteArrival } from '../erase.ts';
import { deleteReplies } from '../listen/replies.ts';
import { endOf } from '../reads/summaries.ts';
import { deleteRuns, runsOf } from '../runs/table.ts';
import { settingsOf } from '../settings.ts';
import { type Store, stateSlot } from '../store.ts';
import type { Chore } from './chore.ts';

const BATCH_ROWS = 500;

/** A pass takes up the arrivals that earlier ones had to leave, from `after`, and then goes on from `floor`. */
interface Pass {
  dueAt: number;
  floor: number;
  after: number;
}

type Period = 'eventDays' | 'deliveryDays';

/** Expires arrivals whose outcome lies further back than the period. */
function expiring(name: string, period: Period, expire: typeof expireEvent) {
  const slot = stateSlot<Pass>(period, { dueAt: 0, floor: 0, after: 0 });
  const periodMs = (store: Store) => settingsOf(store).retention[period] * DAY_MS;

  /** False if it has to stay for now. */
  const settle = (store: Store, row: ArrivalSummary | undefined, now: number) => {
    if (!row || (row.expired && period === 'eventDays')) return true;
    const deliveries = deliveriesOf(store, row.seq);
    const end = endOf(row, [...deliveries, ...runsOf(store, row.seq)]) ?? Infinity;
    if (end >= now - periodMs(store) || store.first('SELECT 1 FROM jobs WHERE seq = ?', row.seq)) return false;
    expire(store, row, deliveries.length > 0, now);
    return true;
  };

  const run = (store: Store, now: number) => {
    const pass = slot.get(store);
    const leftQuery = `SELECT seq FROM lingering WHERE period = ? AND seq > ? ORDER BY seq LIMIT ${BATCH_ROWS}`;
    const left = store.all<{ seq: number }>(leftQuery, period, pass.after);
    for (const { seq } of left) {
      if (settle(store, summaryOf(store, seq), now))
        store.run('DELETE FROM lingering WHERE period = ? AND seq = ?', period, seq);
    }
    const query = `SELECT ${SUMMARY_COLUMNS} FROM arrivals WHERE seq > ? AND seq < ? ORDER BY seq LIMIT ${BATCH_ROWS}`;
    const rows = store.all<ArrivalSummary>(query, pass.floor, stampAt(now - periodMs(store)));
    for (const row of rows) if (!settle(store, row, now)) store.put('lingering', { period, seq: row.seq });

    const floor = rows.at(-1)?.seq ?? pass.floor;
    const more = left.length === BATCH_ROWS || rows.length === BATCH_ROWS;
    slot.set(
      store,
      more ? { ...pass, floor, after: left.at(-1)?.seq ?? pass.after } : { dueAt: now + HOUR_MS, floor, after: 0 },
    );
  };

  return {
    name,
    dueAt(store: Store) {
      const { dueAt, floor } = slot.get(store);
      if (store.first('SELECT 1 FROM lingering WHERE period = ? LIMIT 1', period)) return dueAt;
      const oldest = store.value('SELECT min(seq) FROM arrivals WHERE seq > ?', floor);
      return oldest === null ? null : Math.max(dueAt, timeOfStamp(oldest) + periodMs(store) + 1);
    },
    run: (store, now) => store.transaction(() => run(store, now)),
  } satisfies Chore;
}

/** The row stays, emptied, for as long as its deliveries do. */
function expireEvent(store: Store, { seq }: ArrivalSummary, hasDeliveries: boolean, now: number) {
  if (!hasDeliveries) return deleteArrival(store, seq, now);
  discardObjects(store, store.all('SELECT objectKey FROM arrivals WHERE seq = ?', seq));
  deleteReplies(store, seq);
  deleteRuns(store, seq, now);
  const emptied = { bytes: null, objectKey: null, headers: '{}', query: '', url: null, clientIp: null, reply: null };
  store.update('arrivals', { seq }, { ...emptied, expired: 1 });
  store.run("UPDATE deliveries SET recovered = 1 WHERE seq = ? AND status = 'failed'", seq);
  // Such a reason quotes the event.
  const blank = "UPDATE deliveries SET reason = NULL WHERE seq = ? AND cause IN ('filtered', 'rejected') RETURNING n";
  if (store.first(blank, seq)) markChanged(store, seq, now);
}

export const expiringEvents = expiring('Expiring events', 'eventDays', expireEvent);

export const expiringDeliveries = expiring('Expiring deliveries', 'deliveryDays', (store, { seq }, _, now) =>
  deleteArrival(store, seq, now),
);
