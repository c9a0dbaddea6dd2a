// Lets go of what has been finished for long enough. The log applies the same periods by itself.
import { stampAt, timeOfStamp } from '../../core/ids.ts';
import { DAY_MS, HOUR_MS } from '../../core/units.ts';
import { type ArrivalSummary, emptyArrival, seqsAfter, summariesBetween, summaryOf } from '../arrivals.ts';
import { cursorsOf, moveCursors } from '../cursors.ts';
import { blankQuotes, deliveriesOf, excludeFromRecovery } from '../deliveries.ts';
import { deleteArrival } from '../erase.ts';
import { hasJobs } from '../jobs/table.ts';
import { deleteReplies } from '../listen/replies.ts';
import { endOf } from '../reads/summaries.ts';
import { deleteRuns, runsOf } from '../runs/table.ts';
import { settingsOf } from '../settings.ts';
import { note, type Store } from '../store.ts';
import type { Chore } from './chore.ts';

const BATCH_ROWS = 500;

type Period = 'eventDays' | 'deliveryDays';

/** Expires arrivals whose outcome lies further back than the period. Those that must stay are looked at again hourly. */
function expiring(name: string, period: Period, expire: typeof expireEvent): Chore {
  const periodMs = (store: Store) => settingsOf(store).retention[period] * DAY_MS;
  const leftAt = `${period}LeftAt` as const;
  const leftCursor = note(() => ({ after: 0 }));

  /** False if it has to stay for now. */
  function tryToExpire(store: Store, row: ArrivalSummary | undefined, now: number) {
    if (!row || (row.expired && period === 'eventDays')) return true;
    const deliveries = deliveriesOf(store, row.seq);
    const end = endOf(row, [...deliveries, ...runsOf(store, row.seq)]) ?? Infinity;
    if (end >= now - periodMs(store) || hasJobs(store, row.seq)) return false;
    expire(store, row, deliveries.length > 0, now);
    return true;
  }

  const leftBehind = (store: Store, after: number, limit: number) =>
    store.column('SELECT seq FROM lingering WHERE period = ? AND seq > ? ORDER BY seq LIMIT ?', period, after, limit);

  function retryLeftBehind(store: Store, now: number) {
    const seqs = leftBehind(store, leftCursor(store).after, BATCH_ROWS);
    for (const seq of seqs) {
      if (tryToExpire(store, summaryOf(store, seq), now))
        store.run('DELETE FROM lingering WHERE period = ? AND seq = ?', period, seq);
    }
    const wasLong = leftCursor(store).after > 0;
    leftCursor(store).after = seqs[BATCH_ROWS - 1] ?? 0;
    if (seqs.length < BATCH_ROWS) moveCursors(store, { [leftAt]: now + HOUR_MS }, wasLong ? BATCH_ROWS : 0);
  }

  function passOldest(store: Store, now: number) {
    const rows = summariesBetween(store, cursorsOf(store)[period], stampAt(now - periodMs(store)), BATCH_ROWS);
    for (const { seq } of rows.filter((row) => !tryToExpire(store, row, now)))
      store.run('INSERT OR IGNORE INTO lingering VALUES (?, ?)', period, seq);
    moveCursors(store, { [period]: rows.at(-1)?.seq ?? cursorsOf(store)[period] }, rows.length);
  }

  return {
    name,
    dueAt(store) {
      const [oldest = Infinity] = seqsAfter(store, cursorsOf(store)[period], 1);
      const leftDueAt = leftBehind(store, 0, 1).length > 0 ? cursorsOf(store)[leftAt] : Infinity;
      return Math.min(timeOfStamp(oldest) + periodMs(store) + 1, leftDueAt);
    },
    run: (store, now) =>
      store.transaction(() => {
        passOldest(store, now);
        if (cursorsOf(store)[leftAt] <= now) retryLeftBehind(store, now);
      }),
  };
}

/** The row stays, emptied, for as long as its deliveries do. */
function expireEvent(store: Store, { seq }: ArrivalSummary, hasDeliveries: boolean, now: number) {
  if (!hasDeliveries) return deleteArrival(store, seq, now);
  deleteReplies(store, seq);
  deleteRuns(store, seq, now);
  excludeFromRecovery(store, seq);
  emptyArrival(store, seq, blankQuotes(store, seq));
}

export const expiringEvents = expiring('Expiring events', 'eventDays', expireEvent);

export const expiringDeliveries = expiring('Expiring deliveries', 'deliveryDays', (store, { seq }, _, now) =>
  deleteArrival(store, seq, now),
);
