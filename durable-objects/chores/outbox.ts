// Sends the log what is new and what has changed.
import { eventIdOf, timeOfStamp } from '../../core/ids.ts';
import { BUSY_ROWS } from '../../core/log/rollups.ts';
import { DAY_MS, KiB, MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { lastSeq, seqsAfter, seqsBelow } from '../arrivals.ts';
import { forgetChanges, lastSent, markGone, someChanges } from '../changes.ts';
import { countsSince } from '../counts.ts';
import { cursorsOf, moveCursors, saveCursors } from '../cursors.ts';
import { firstAttemptJobs, leasedEvents, saveJob } from '../jobs/table.ts';
import { liveSettings, settingsOf } from '../settings.ts';
import { nextStamp, stampAtStart } from '../stamps.ts';
import { note, type Store } from '../store.ts';
import type { Chore } from './chore.ts';
import { loggedEventsBetween } from './log-rows.ts';
import { encodeEvent, type LogBatch, writeLog } from './log-writer.ts';

/** A busy ledger writes to the log this often. */
export const LOG_INTERVAL_MS = 500;
/** An event is logged once its first attempts have ended, which spares a second write. Later events wait this long for it. */
const HOLD_UP_MS = 5 * SECOND_MS;

const BATCH_ROWS = 500;
/** Few enough that their runs fit in memory, however much each has waiting. */
const RANGE_ROWS = 25;
/** For each half of a batch. In characters of up to three bytes, against D1's 2 MB for one parameter. */
const PART_LENGTH = 200 * KiB;

const writes = note(() => ({
  lastAt: 0,
  /** The last batch had no room for all that was ready. */
  wasFull: false,
  /** When each write that the log has not answered began. D1 gives up well within a minute. */
  underWay: new Set<{ at: number }>(),
  forReaders: undefined as Promise<void> | undefined,
}));

/** Gives the function that says from when a new arrival may be logged. */
function readiness(store: Store) {
  const [leased, newest] = [leasedEvents(store), lastSeq(store)];
  return (seq: number) => (!leased.has(seq) ? 0 : seq === newest ? Infinity : timeOfStamp(seq) + HOLD_UP_MS);
}

/** Adds events to the batch while they fit, and gives those that did. `neighbours` have no other arrival between them. */
function fill(store: Store, batch: LogBatch, seqs: number[], neighbours: boolean, stamp?: number): number[] {
  const size = neighbours ? RANGE_ROWS : 1;
  let length = 0;
  for (let start = 0; start < seqs.length; start += size) {
    const range = seqs.slice(start, start + size);
    for (const [seq, event] of loggedEventsBetween(store, Math.min(...range), Math.max(...range), stamp)) {
      const encoded = encodeEvent(event);
      length += encoded.length;
      if (length > PART_LENGTH && seq !== seqs[0]) {
        writes(store).wasFull = true;
        return seqs.slice(0, seqs.indexOf(seq));
      }
      batch.events.push(event);
      batch.encodedEvents.push(encoded);
    }
  }
  writes(store).wasFull ||= seqs.length === BATCH_ROWS;
  return seqs;
}

/** A new arrival's row has its own `seq` as the stamp, so sending it again writes nothing. */
function addNew(store: Store, batch: LogBatch, now: number, forced: boolean) {
  const seqs = seqsAfter(store, cursorsOf(store).logged, BATCH_ROWS);
  const readyAt = readiness(store);
  const waiting = forced ? -1 : seqs.findIndex((seq) => readyAt(seq) > now);
  return fill(store, batch, waiting < 0 ? seqs : seqs.slice(0, waiting), true);
}

function addChanged(store: Store, batch: LogBatch) {
  const changes = someChanges(store, BATCH_ROWS);
  const stamp = Math.max(0, ...changes.map((change) => change.stamp));
  const seqs = fill(
    store,
    batch,
    changes.map(({ seq }) => seq),
    false,
    stamp,
  );
  const present = new Set(batch.events.map(({ id }) => id));
  const gone = seqs.filter((seq) => !present.has(eventIdOf(settingsOf(store).ledger, seq)));
  batch.gone = { ids: gone.map((seq) => eventIdOf(settingsOf(store).ledger, seq)), stamp };
  return { seqs, gone, stamp };
}

/** Newest first, since lists start there. Gives where to go on from, or 0 at the end. */
function addRebuilt(store: Store, batch: LogBatch, now: number): number {
  const { rebuildBelow } = cursorsOf(store);
  if (rebuildBelow === 0) return 0;
  const stamp = nextStamp(store, now);
  saveCursors(store, { logStamp: stamp });
  const seqs = fill(store, batch, seqsBelow(store, rebuildBelow, BATCH_ROWS), false, stamp);
  const last = seqs.at(-1);
  if (last) batch.busy.push({ from: timeOfStamp(last), to: timeOfStamp(seqs[0] ?? last) + 1 });
  return last ?? 0;
}

/** A busy ledger has the log make its rollups, once for each minute of its events. */
function addRollUp(store: Store, batch: LogBatch, rows: number, upTo: number) {
  const { rolledUpTo, rowsSinceRollUp } = cursorsOf(store);
  const to = upTo - (upTo % MINUTE_MS);
  if (rowsSinceRollUp + rows < BUSY_ROWS || to <= rolledUpTo) return { rowsSinceRollUp: rowsSinceRollUp + rows };
  batch.busy.push({ from: Math.max(rolledUpTo, to - DAY_MS), to });
  // These rows may be of a minute that is still going on.
  return { rolledUpTo: to, rowsSinceRollUp: rows };
}

function newBatch(store: Store, now: number, forced: boolean) {
  const { webhookId, workspace } = settingsOf(store);
  const owner = { workspaceId: workspace.id, webhookId };
  const counts = countsSince(store, cursorsOf(store).countsLogged, BATCH_ROWS).map((row) => ({ ...row, ...owner }));
  const batch: LogBatch = { ...owner, events: [], encodedEvents: [], counts, gone: { ids: [], stamp: 0 }, busy: [] };
  writes(store).wasFull = counts.length === BATCH_ROWS;
  const changed = addChanged(store, batch);
  const fresh = addNew(store, batch, now, forced);
  const rebuildBelow = changed.seqs.length > 0 ? cursorsOf(store).rebuildBelow : addRebuilt(store, batch, now);

  const lastNew = fresh.at(-1);
  const rows = fresh.length + counts.length;
  const rolledUp = addRollUp(store, batch, rows, lastNew ? timeOfStamp(lastNew) : now);
  lastSent(store).seq = Math.max(lastSent(store).seq, lastNew ?? 0);
  // Only a job with a row tells the log of its end.
  for (const job of firstAttemptJobs(store)) {
    if (job.seq <= (lastNew ?? 0) || changed.seqs.includes(job.seq)) saveJob(store, job);
  }
  return { batch, changed, rows, rolledUp, rebuildBelow, lastNew: lastNew ?? 0, lastCount: counts.at(-1)?.stamp ?? 0 };
}

/** Keeps the search for first attempts after a restart short, however far the log falls behind. */
function noteFailure(store: Store) {
  const oldest = Math.min(lastSeq(store) + 1, ...firstAttemptJobs(store).map(({ seq }) => seq));
  saveCursors(store, { logFailing: true, firstAttemptsAfter: oldest - 1 });
}

async function flush(store: Store, now: number, forced = false) {
  const rebuiltFrom = cursorsOf(store).rebuildBelow;
  const { batch, changed, ...sent } = store.transaction(() => newBatch(store, now, forced));
  const state = writes(store);
  if (batch.events.length + batch.counts.length > 0) state.lastAt = now;
  const overtakes = [...state.underWay].some(({ at }) => at > now - MINUTE_MS);
  const write = { at: now };
  state.underWay.add(write);
  try {
    await writeLog(store.env.LOG, batch, now);
  } catch (error) {
    if (liveSettings(store)) noteFailure(store);
    throw error;
  } finally {
    state.underWay.delete(write);
  }

  if (!liveSettings(store)) return;
  store.transaction(() => {
    const { logged, countsLogged, logStamp, logFailing, rebuildBelow } = cursorsOf(store);
    const cursors = {
      ...sent.rolledUp,
      logged: Math.max(logged, sent.lastNew),
      countsLogged: Math.max(countsLogged, sent.lastCount),
      logStamp: Math.max(logStamp, changed.stamp),
      logFailing: false,
      rebuildBelow: rebuildBelow === rebuiltFrom ? sent.rebuildBelow : rebuildBelow,
    };
    if (changed.stamp > 0 || logFailing || rebuildBelow > 0) saveCursors(store, cursors);
    else moveCursors(store, cursors, sent.rows);
    if (changed.stamp > 0) forgetChanges(store, changed.seqs, changed.stamp);
    // A deletion leaves no stamp behind, so an earlier batch that lands after it would bring the event back.
    for (const seq of overtakes ? changed.gone : []) markGone(store, seq, now);
  });
}

/** The time of the oldest thing that the log lacks. What lies between the saved cursors and `after` is taken as logged. */
function oldestUnloggedAt(store: Store, after = 0): number {
  const { logged, countsLogged } = cursorsOf(store);
  const stamps = [
    ...seqsAfter(store, Math.max(logged, after), 1),
    ...[...someChanges(store, 1), ...countsSince(store, Math.max(countsLogged, after), 1)].map(({ stamp }) => stamp),
  ];
  return timeOfStamp(Math.min(...stamps));
}

export const logLagMs = (store: Store, now: number) =>
  Math.max(0, now - oldestUnloggedAt(store, cursorsOf(store).logFailing ? 0 : stampAtStart(store)));

const MOST_BATCHES_FOR_A_READER = 10;

/** Writes what is unlogged now, pending events included. Readers share one write, and so one of the six connections. */
export async function catchUpLog(store: Store, now: number) {
  const isBehind = () => oldestUnloggedAt(store) <= now || cursorsOf(store).rebuildBelow > 0;
  for (let batch = 0; batch < MOST_BATCHES_FOR_A_READER && liveSettings(store) && isBehind(); batch++) {
    const state = writes(store);
    await (state.forReaders ??= flush(store, now, true).finally(() => (state.forReaders = undefined)));
  }
}

export const outbox: Chore = {
  name: 'Writing to the log',
  dueAt(store) {
    const { logged, countsLogged, rebuildBelow } = cursorsOf(store);
    const readyAt = readiness(store);
    // What may be logged already can go along with the event that is under way.
    const after = readyAt(lastSeq(store)) > 0 ? stampAtStart(store) : 0;
    const [first] = seqsAfter(store, Math.max(logged, after), 1);
    const hasOther = someChanges(store, 1).length + countsSince(store, Math.max(countsLogged, after), 1).length > 0;
    const at = hasOther ? 0 : first === undefined ? Infinity : readyAt(first);
    const { wasFull, lastAt } = writes(store);
    if (rebuildBelow > 0) return 0;
    return at === Infinity ? null : Math.max(at, wasFull ? 0 : lastAt + LOG_INTERVAL_MS);
  },
  run: flush,
};
