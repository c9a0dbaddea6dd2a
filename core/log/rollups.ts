// SQL for counts. A count is the sum of the rows in `event_index` and `minute_counts`; a rollup stands in for the rows of
// a busy minute or hour. The parameters are the scope's id, and the start and end of a window of whole spans.
import { HOUR_MS, MINUTE_MS } from '../units.ts';

export type Scope = 'workspace_id' | 'webhook_id';

export const rollupSpansMs = { minute: MINUTE_MS, hour: HOUR_MS };

/** How many rows make a span busy. A rollup costs two written rows, and a read a thousandth of one. */
export const BUSY_ROWS = 50;
/** Every later write to an unfinished span has to update its rollup too, so it takes more. */
const BUSY_ROWS_UNFINISHED = 2000;

/** The same as `eventIdFloor`. */
function idFloor(time: string) {
  const digit = (place: number) =>
    `substr('0123456789abcdefghijklmnopqrstuv', (${time} * 1000 >> ${5 * place}) % 32 + 1, 1)`;
  return `'evt_' || ${Array.from({ length: 11 }, (_, index) => digit(10 - index)).join(' || ')}`;
}

const startOf = (time: string, spanMs: number | string) => `${time} - ${time} % ${spanMs}`;

const rollupsOf = (spanMs: number) =>
  `SELECT starts_at, span_ms, sums FROM count_rollups WHERE scope_id = ?1 AND span_ms = ${spanMs} AND starts_at >= ?2 AND starts_at < ?3`;

/** Defines `parts`: the window's rollups, and the rows in the gaps between them. `times` rows have the same sums. */
const withParts = (scope: Scope, longestSpanMs: number) => `WITH
  hours AS MATERIALIZED (${rollupsOf(HOUR_MS)} AND span_ms <= ${longestSpanMs}),
  spans AS MATERIALIZED (SELECT * FROM hours
    UNION ALL ${rollupsOf(MINUTE_MS)} AND ${startOf('starts_at', HOUR_MS)} NOT IN (SELECT starts_at FROM hours)),
  gaps AS MATERIALIZED (SELECT * FROM (
    SELECT coalesce(lag(starts_at + span_ms) OVER (ORDER BY starts_at), ?2) AS since, starts_at AS until
    FROM (SELECT starts_at, span_ms FROM spans UNION ALL SELECT ?3, 0)) WHERE since < until),
  parts (starts_at, span_ms, times, sums) AS MATERIALIZED (
    SELECT starts_at, span_ms, 1, sums FROM spans
    UNION ALL SELECT ${startOf('received_at', MINUTE_MS)}, 0, count(*), coalesce(counts, '{"accepted":0}') FROM gaps
      CROSS JOIN event_index ON ${scope} = ?1 AND id >= ${idFloor('since')} AND id < ${idFloor('until')} GROUP BY 1, counts
    UNION ALL SELECT starts_at, 0, 1, sums FROM gaps
      CROSS JOIN minute_counts ON ${scope} = ?1 AND starts_at >= since AND starts_at < until)`;

/**
 * The sums by point and name, and under the name `rows` how many rows had no rollup.
 * ?4 is the length of a point, and ?5 a destination's id or null.
 */
export const sumsQuery = (scope: Scope, longestSpanMs: number) => `${withParts(scope, longestSpanMs)}
  SELECT CAST((starts_at - ?2) / ?4 AS INTEGER) AS point, substr(key, 1, instr(key || '/', '/') - 1) AS name,
    total(value * times) AS amount
  FROM parts, json_each(sums) WHERE ?5 IS NULL OR substr(key, instr(key || '/', '/') + 1) IN ('', ?5) GROUP BY 1, 2
  UNION ALL SELECT 0, 'rows', total(times) FROM parts WHERE span_ms = 0`;

/** ?4 is the workspace's id, and ?5 the time. */
const rollUpQuery = (scope: Scope, spanMs: number) => `${withParts(scope, HOUR_MS)},
  busy AS (SELECT ${startOf('starts_at', spanMs)} AS start FROM parts WHERE span_ms < ${spanMs} GROUP BY 1
    HAVING sum(iif(span_ms = 0, times, ${BUSY_ROWS})) >= iif(start + ${spanMs} > ?5, ${BUSY_ROWS_UNFINISHED}, ${BUSY_ROWS}))
  INSERT INTO count_rollups (scope_id, span_ms, starts_at, workspace_id, sums)
  SELECT ?1, ${spanMs}, start, ?4, json_group_object(key, amount) FROM (
    SELECT ${startOf('starts_at', spanMs)} AS start, key, sum(value * times) AS amount FROM parts, json_each(sums)
    WHERE ${startOf('starts_at', spanMs)} IN busy GROUP BY 1, 2) GROUP BY start`;

export type Statement = [query: string, ...values: (string | number | null)[]];

/** Makes the missing rollups of the hours that the window touches: a webhook's, or without one the workspace's. */
export function rollUp(
  workspaceId: string,
  webhookId: string | undefined,
  from: number,
  to: number,
  now: number,
): Statement[] {
  const hours = [Math.floor(from / HOUR_MS) * HOUR_MS, Math.ceil(to / HOUR_MS) * HOUR_MS];
  return Object.values(rollupSpansMs).map((spanMs) => [
    rollUpQuery(webhookId ? 'webhook_id' : 'workspace_id', spanMs),
    webhookId ?? workspaceId,
    ...hours,
    workspaceId,
    now,
  ]);
}

/**
 * Keeps the existing rollups of the workspace ?1 and the webhook ?2 equal to their rows. It must run before the rows change.
 * `changes` selects the time, sign and sums of each row that comes or goes, and `times` lists their times.
 */
export const adjustRollups = (changes: string, times: string) => `WITH
  changes (time, sign, sums) AS MATERIALIZED (${changes}), times (time) AS (${times})
  UPDATE count_rollups SET sums = (
    SELECT json_group_object(key, amount) FROM (
      SELECT key, sum(sign * value) AS amount FROM (
        SELECT 1 AS sign, count_rollups.sums AS added
        UNION ALL SELECT sign, sums FROM changes WHERE ${startOf('time', 'count_rollups.span_ms')} = count_rollups.starts_at),
      json_each(added) GROUP BY key))
  WHERE scope_id IN (?1, ?2) AND (span_ms, starts_at) IN (
    SELECT value, ${startOf('time', 'value')} FROM times, json_each('${JSON.stringify(Object.values(rollupSpansMs))}'))
    AND EXISTS (SELECT 1 FROM changes WHERE ${startOf('time', 'count_rollups.span_ms')} = count_rollups.starts_at)`;
