// Copies what changed to the log. Writes are idempotent and stamped, so batches may repeat, overlap or land late.
import { eventIdOf, timeOfStamp } from '../../core/ids.ts';
import { searchLimits } from '../../core/limits.ts';
import type { Sums } from '../../core/rollups.ts';
import { KiB, MINUTE_MS } from '../../core/units.ts';
import { summaryOf } from '../arrivals.ts';
import { readThrough } from '../changes.ts';
import { summariseRun } from '../reads/runs.ts';
import { summariseDelivery, summariseEvent, visibleDeliveries } from '../reads/summaries.ts';
import { runsOf } from '../runs/table.ts';
import { liveSettings, settingsOf } from '../settings.ts';
import { loggedSlot, nextStamp } from '../stamps.ts';
import type { Store } from '../store.ts';
import { storeTally } from '../tally.ts';
import type { Chore } from './chore.ts';
import { type LogBatch, writeLog } from './log-writer.ts';

/** Long enough for a first attempt to end, which spares the log a second write. */
export const LOG_DELAY_MS = 500;

const BATCH_ROWS = 500;
/** In characters, of up to three bytes each, against D1's 2 MB for one parameter. */
const BATCH_LENGTH = 400 * KiB;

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

/** Adds events to the batch while they fit, and gives those that did. */
function fill(store: Store, batch: LogBatch, rows: { seq: number }[], stamp: number): number[] {
  const { ledger } = settingsOf(store);
  const taken: number[] = [];
  let length = 0;
  for (const { seq } of rows) {
    if (length > BATCH_LENGTH / 2) break;
    taken.push(seq);
    const arrival = summaryOf(store, seq);
    if (!arrival?.isEvent) {
      batch.goneEventIds.push(eventIdOf(ledger, seq));
      continue;
    }
    const all = visibleDeliveries(store, seq);
    const deliveries = all.slice(-searchLimits.deliveriesShown).map((row) => summariseDelivery(ledger, row));
    const allRuns = runsOf(store, seq);
    const runs = allRuns
      .slice(-searchLimits.runsShown)
      .map((run) => ({ ...summariseRun(store, arrival, run), logs: run.state.logs }));
    const ofRuns = { runs: runs.length > 0 ? runs : null, correlationId: runs[0]?.correlationId ?? null };
    const event = { ...summariseEvent(store, arrival, all, allRuns), stamp, deliveries, ...ofRuns };
    length += JSON.stringify(event).length;
    batch.events.push(event);
  }
  return taken;
}

async function flushLog(store: Store, now: number) {
  const { webhookId, workspace } = settingsOf(store);
  const logged = loggedSlot.get(store);
  const stamp = nextStamp(store, now);
  const rollupRows = store.all<RollupRow>(
    'SELECT * FROM rollups WHERE stamp > ? ORDER BY stamp LIMIT 50',
    logged.stamp,
  );
  const rollups = rollupRows.map((row) => {
    return { ...row, webhookId, workspaceId: workspace.id, sums: JSON.parse(row.sums) as Sums };
  });
  const batch: LogBatch = { webhookId, events: [], goneEventIds: [], rollups };
  const changed = fill(store, batch, store.all('SELECT seq FROM changed LIMIT ?', BATCH_ROWS), stamp);
  const freshQuery = 'SELECT seq FROM arrivals WHERE seq > ? ORDER BY seq LIMIT ?';
  const seq = fill(store, batch, store.all(freshQuery, logged.seq, BATCH_ROWS), stamp).at(-1) ?? logged.seq;
  readThrough(store).seq = Math.max(readThrough(store).seq, seq);

  await writeLog(store.env.LOG, batch);

  if (!liveSettings(store)) return;
  store.transaction(() => {
    const latest = loggedSlot.get(store);
    const rollupStamp = rollupRows.at(-1)?.stamp ?? 0;
    loggedSlot.set(store, { seq: Math.max(latest.seq, seq), stamp: Math.max(latest.stamp, rollupStamp) });
    const query = 'DELETE FROM changed WHERE seq IN (SELECT value FROM json_each(?)) AND stamp < ?';
    store.run(query, JSON.stringify(changed), stamp);
    // The log has these for good, and their time is too long past for anything to be added.
    store.run('DELETE FROM rollups WHERE stamp <= ? AND startsAt + spanMs < ?', rollupStamp, now - 5 * MINUTE_MS);
  });
}

const MOST_BATCHES_FOR_A_READER = 10;

/** Writes what is unlogged now, without waiting for the alarm. */
export async function catchUpLog(store: Store, now: number) {
  store.transaction(() => storeTally(store, now));
  for (let batch = 0; batch < MOST_BATCHES_FOR_A_READER; batch++) {
    if (!liveSettings(store) || (oldestUnloggedAt(store) ?? Infinity) > now) return;
    await flushLog(store, now);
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
