// Copies what changed to the log. Writes are idempotent and stamped, so batches may repeat, overlap or land late.
import { eventIdOf, timeOfStamp } from '../../core/ids.ts';
import { searchLimits } from '../../core/limits.ts';
import type { Sums } from '../../core/rollups.ts';
import { type LoggedEvent, loggedEvents, rollups as rollupTable } from '../../core/tables/log.ts';
import { KiB, MINUTE_MS } from '../../core/units.ts';
import { unquotedReason, unquotedState } from '../../core/unquoted.ts';
import { type EventOutline, OUTLINE_COLUMNS } from '../arrivals.ts';
import { markGone, readThrough } from '../changes.ts';
import { DELIVERY_COLUMNS, type DeliveryRow, isVisible } from '../deliveries.ts';
import { writeJobs } from '../jobs/unwritten.ts';
import { summariseRun } from '../reads/runs.ts';
import { summariseDelivery, summariseEvent } from '../reads/summaries.ts';
import { runsBetween } from '../runs/table.ts';
import { liveSettings, settingsOf } from '../settings.ts';
import { batchStampSlot, loggedSlot, nextStamp } from '../stamps.ts';
import { note, type Store } from '../store.ts';
import { storeTally } from '../tally.ts';
import type { Chore } from './chore.ts';
import { encodeRow, type LogBatch, writeLog } from './log-writer.ts';

/** Long enough for a first attempt to end, which spares the log a second write. */
export const LOG_DELAY_MS = 500;

const BATCH_ROWS = 500;
/** Few enough that their runs fit in memory, however much each has waiting. */
const RANGE_ROWS = 25;
/** In characters, of up to three bytes each, against D1's 2 MB for one parameter. */
const BATCH_LENGTH = 400 * KiB;

/** Of one event's runs. It keeps the largest row below 300 Ki characters, so that two halves of a batch always fit. */
const LOG_LINES_LENGTH = 100 * KiB;

type RollupRow = { spanMs: number; startsAt: number; stamp: number; sums: string };

export function oldestUnloggedAt(store: Store): number | null {
  const logged = loggedSlot.get(store);
  const oldest = store.value(
    `SELECT min(stamp) FROM (
       SELECT min(seq) AS stamp FROM arrivals WHERE seq > ?
       UNION ALL SELECT min(stamp) FROM (SELECT stamp FROM changed LIMIT ${BATCH_ROWS})
       UNION ALL SELECT min(stamp) FROM rollups WHERE stamp > ?)`,
    logged.seq,
    logged.stamp,
  );
  return oldest === null ? null : timeOfStamp(oldest);
}

/** A busy ledger logs hundreds of neighbouring events at once, so they are read as a range and not one by one. */
function readRange(store: Store, from: number, to: number) {
  const range = <Row>(columns: string, table: string, order: string) =>
    store.many<Row>(columns, `FROM ${table} WHERE seq BETWEEN ? AND ? ORDER BY ${order}`, from, to);
  const visible = range<DeliveryRow>(DELIVERY_COLUMNS, 'deliveries', 'seq, n').filter((row) => isVisible(store, row));
  const deliveries = Map.groupBy(visible, ({ seq }) => seq);
  const runs = Map.groupBy(runsBetween(store, from, to), ({ seq }) => seq);
  return range<EventOutline>(OUTLINE_COLUMNS, 'arrivals', 'seq').map((arrival) => {
    return { arrival, deliveries: deliveries.get(arrival.seq) ?? [], runs: runs.get(arrival.seq) ?? [] };
  });
}

type Entry = ReturnType<typeof readRange>[number];

function loggedEventOf(store: Store, { arrival, ...work }: Entry, stamp: number): LoggedEvent {
  const deliveries = work.deliveries.map((row) => ({
    ...row,
    reason: row.reason && unquotedReason(row.reason, row.cause),
  }));
  const runs = work.runs.map((run) => ({ ...run, state: unquotedState(run.state) }));
  const { ledger } = settingsOf(store);
  let length = 0;
  // The newest runs come first to the room for log lines. The ledger has all of them.
  const shownRuns = runs
    .slice(-searchLimits.runsShown)
    .toReversed()
    .map((run) => {
      length += JSON.stringify(run.state.logs).length;
      return { ...summariseRun(store, arrival, run), logs: length <= LOG_LINES_LENGTH ? run.state.logs : [] };
    })
    .toReversed();
  return {
    ...summariseEvent(store, arrival, deliveries, runs),
    stamp,
    deliveries: deliveries.slice(-searchLimits.deliveriesShown).map((row) => summariseDelivery(ledger, row)),
    runs: runs.length > 0 ? shownRuns : null,
    correlationId: shownRuns[0]?.correlationId ?? null,
  };
}

/** Adds events to the batch while they fit, and gives those that did. `neighbours` have no other arrival between them. */
function fill(store: Store, batch: LogBatch, rows: { seq: number }[], neighbours: boolean, stamp: number): number[] {
  const { ledger } = settingsOf(store);
  const size = neighbours ? RANGE_ROWS : 1;
  const taken: number[] = [];
  let entries: Entry[] = [];
  let length = 0;
  for (const [index, { seq }] of rows.entries()) {
    if (index % size === 0) entries = readRange(store, seq, rows[Math.min(index + size, rows.length) - 1]?.seq ?? seq);
    const entry = entries[index % size];
    if (entry?.arrival.isEvent) {
      const row = encodeRow(loggedEvents, loggedEventOf(store, entry, stamp));
      length += row.length;
      if (length > BATCH_LENGTH / 2 && taken.length > 0) break;
      batch.events.push(row);
    } else {
      batch.goneEventIds.push(eventIdOf(ledger, seq));
    }
    taken.push(seq);
  }
  return taken;
}

/** The stamps of batches that the log has not answered yet. D1 gives up on a request well within a minute. */
const underWay = note(() => new Set<number>());

async function flushLog(store: Store, now: number) {
  writeJobs(store);
  const { ledger, webhookId, workspace } = settingsOf(store);
  const logged = loggedSlot.get(store);
  const stamp = nextStamp(store, now);
  batchStampSlot.set(store, stamp);
  const rollupRows = store.all<RollupRow>(
    'SELECT * FROM rollups WHERE stamp > ? ORDER BY stamp LIMIT 50',
    logged.stamp,
  );
  const rollups = rollupRows.map((row) => {
    return encodeRow(rollupTable, { ...row, webhookId, workspaceId: workspace.id, sums: JSON.parse(row.sums) as Sums });
  });
  const batch: LogBatch = { webhookId, stamp, events: [], goneEventIds: [], rollups };
  const changed = fill(store, batch, store.all('SELECT seq FROM changed LIMIT ?', BATCH_ROWS), false, stamp);
  const freshQuery = 'SELECT seq FROM arrivals WHERE seq > ? ORDER BY seq LIMIT ?';
  const seq = fill(store, batch, store.all(freshQuery, logged.seq, BATCH_ROWS), true, stamp).at(-1) ?? logged.seq;
  readThrough(store).seq = Math.max(readThrough(store).seq, seq);

  const overtakes = [...underWay(store)].some((earlier) => timeOfStamp(earlier) > now - MINUTE_MS);
  underWay(store).add(stamp);
  await writeLog(store.env.LOG, batch).finally(() => underWay(store).delete(stamp));

  if (!liveSettings(store)) return;
  store.transaction(() => {
    const latest = loggedSlot.get(store);
    const rollupStamp = rollupRows.at(-1)?.stamp ?? 0;
    loggedSlot.set(store, { seq: Math.max(latest.seq, seq), stamp: Math.max(latest.stamp, rollupStamp) });
    const query = 'DELETE FROM changed WHERE seq IN (SELECT value FROM json_each(?)) AND stamp < ?';
    store.run(query, JSON.stringify(changed), stamp);
    // A deletion leaves no stamp behind, so an earlier batch that lands after it would bring the event back.
    for (const each of overtakes ? changed : []) {
      if (batch.goneEventIds.includes(eventIdOf(ledger, each))) markGone(store, each, now);
    }
    // The log has these for good, and their time is too long past for anything to be added.
    store.run('DELETE FROM rollups WHERE stamp <= ? AND startsAt + spanMs < ?', rollupStamp, now - 5 * MINUTE_MS);
  });
}

const MOST_BATCHES_FOR_A_READER = 10;

/** Readers share one write. Each with its own, they would take all six connections while D1 is slow, and hold up retries. */
const forReaders = note((): { flush?: Promise<void> } => ({}));

/** Writes what is unlogged now, without waiting for the alarm. */
export async function catchUpLog(store: Store, now: number) {
  store.transaction(() => storeTally(store, now));
  for (let batch = 0; batch < MOST_BATCHES_FOR_A_READER; batch++) {
    if (!liveSettings(store) || (oldestUnloggedAt(store) ?? Infinity) > now) return;
    const shared = forReaders(store);
    await (shared.flush ??= flushLog(store, now).finally(() => delete shared.flush));
  }
}

export const outbox: Chore = {
  name: 'Writing to the log',
  dueAt(store) {
    const oldest = oldestUnloggedAt(store);
    return oldest === null ? null : oldest + LOG_DELAY_MS;
  },
  run: flushLog,
};
