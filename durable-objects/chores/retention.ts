// Lets go of what has been finished for long enough. The log applies the same periods by itself.
import { stampAt, timeOfStamp } from '../../core/ids.ts';
import { DAY_MS, HOUR_MS } from '../../core/units.ts';
import { type ArrivalSummary, SUMMARY_COLUMNS } from '../arrivals.ts';
import { discardObjects } from '../bodies.ts';
import { deliveriesOf } from '../deliveries.ts';
import { deleteArrival } from '../erase.ts';
import { deleteReplies } from '../listen/replies.ts';
import { endOf } from '../reads/summaries.ts';
import { deleteRuns, runsOf } from '../runs/table.ts';
import { settingsOf } from '../settings.ts';
import { type Store, stateSlot } from '../store.ts';
import type { Chore } from './chore.ts';

const BATCH_ROWS = 500;

/** A pass goes from `floor` upwards. The first row that it has to leave becomes the next pass's floor. */
interface Pass {
  dueAt: number;
  floor: number;
  after: number | null;
  firstLeft: number | null;
}

/** Expires arrivals whose outcome lies further back than the period. */
function expiring(name: string, period: 'eventDays' | 'deliveryDays', expire: typeof expireEvent) {
  const slot = stateSlot<Pass>(period, { dueAt: 0, floor: 0, after: null, firstLeft: null });
  const run = (store: Store, now: number) => {
    const pass = slot.get(store);
    const cutoff = now - settingsOf(store).retention[period] * DAY_MS;
    const query = `SELECT ${SUMMARY_COLUMNS} FROM arrivals WHERE seq > ? AND seq < ? ORDER BY seq LIMIT ${BATCH_ROWS}`;
    const rows = store.all<ArrivalSummary>(query, pass.after ?? pass.floor, stampAt(cutoff));
    let { firstLeft } = pass;
    for (const row of rows) {
      if (row.expired && period === 'eventDays') continue;
      const deliveries = deliveriesOf(store, row.seq);
      const busy = store.first('SELECT 1 FROM jobs WHERE seq = ?', row.seq);
      if (busy || (endOf(row, [...deliveries, ...runsOf(store, row.seq)]) ?? Infinity) >= cutoff) firstLeft ??= row.seq;
      else expire(store, row, deliveries.length > 0, now);
    }
    const after = rows.at(-1)?.seq ?? pass.after ?? pass.floor;
    if (rows.length === BATCH_ROWS) return slot.set(store, { ...pass, after, firstLeft });
    const floor = firstLeft === null ? after : firstLeft - 1;
    slot.set(store, { dueAt: now + HOUR_MS, floor, after: null, firstLeft: null });
  };
  return {
    name,
    dueAt(store: Store) {
      const { dueAt, floor } = slot.get(store);
      const oldest = store.value('SELECT min(seq) FROM arrivals WHERE seq > ?', floor);
      return oldest === null
        ? null
        : Math.max(dueAt, timeOfStamp(oldest) + settingsOf(store).retention[period] * DAY_MS + 1);
    },
    run: (store, now) => store.transaction(() => run(store, now)),
  } satisfies Chore;
}

/** The row stays, emptied, for as long as its deliveries do. */
function expireEvent(store: Store, { seq }: ArrivalSummary, hasDeliveries: boolean, now: number) {
  if (!hasDeliveries) return deleteArrival(store, seq, now);
  discardObjects(store, store.all('SELECT objectKey FROM arrivals WHERE seq = ?', seq));
  deleteReplies(store, seq);
  deleteRuns(store, seq);
  const emptied = { bytes: null, objectKey: null, headers: '{}', query: '', url: null, clientIp: null, reply: null };
  store.update('arrivals', { seq }, { ...emptied, expired: 1 });
  store.run("UPDATE deliveries SET recovered = 1 WHERE seq = ? AND status = 'failed'", seq);
}

export const expiringEvents = expiring('Expiring events', 'eventDays', expireEvent);

export const expiringDeliveries = expiring('Expiring deliveries', 'deliveryDays', (store, { seq }, _, now) =>
  deleteArrival(store, seq, now),
);
