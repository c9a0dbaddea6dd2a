import type { z } from 'zod';
import { isoTime } from '../../core/api/common.ts';
import {
  type Stats,
  type statsQuery,
  type Unaccepted,
  unacceptedCounters,
  type unacceptedQuery,
} from '../../core/api/stats.ts';
import { invalidInput } from '../../core/errors.ts';
import { searchLimits, settingsLimits } from '../../core/limits.ts';
import { addSums, countsOf, type Sums } from '../../core/log/counts.ts';
import type { WorkspaceRow } from '../../core/tables/settings.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { Background, Env } from '../env.ts';
import { deadLettersByMinute } from './deliveries.ts';
import { readSums } from './sums.ts';

const USUAL_INTERVALS_MS = [MINUTE_MS, 5 * MINUTE_MS, HOUR_MS, 6 * HOUR_MS, DAY_MS];

type Query = z.output<typeof statsQuery>;

function spanOf(query: Query, now: number) {
  const to = query.to ?? now + 1;
  const from = query.from ?? to - DAY_MS;
  const refuse = (path: string, message: string) => invalidInput([{ path, message }]);
  if (from >= to) throw refuse('from', 'must be before to');
  const finestMs = from < now - searchLimits.minuteCountDays * DAY_MS ? HOUR_MS : MINUTE_MS;
  const usualMs = USUAL_INTERVALS_MS.find((ms) => ms >= finestMs && (to - from) / ms <= 120) ?? DAY_MS;
  const intervalMs = query.intervalSeconds ? query.intervalSeconds * SECOND_MS : usualMs;
  if (intervalMs % finestMs !== 0)
    throw refuse('intervalSeconds', `must be whole hours to look back more than ${searchLimits.minuteCountDays} days`);
  if ((to - from) / intervalMs > searchLimits.chartPoints)
    throw refuse('intervalSeconds', `gives more than ${searchLimits.chartPoints} points`);
  return { from: Math.floor(from / intervalMs) * intervalMs, to, intervalMs };
}

const UNACCEPTED = `SELECT webhook_id AS webhookId, group_concat(DISTINCT key) AS kinds FROM minute_counts, json_each(sums)
  WHERE workspace_id = ?1 AND starts_at > ?2 - ${MINUTE_MS} AND starts_at < ?3 AND webhook_id = coalesce(?4, webhook_id)
    AND key IN (SELECT value FROM json_each(?5)) AND value > 0
  GROUP BY 1 ORDER BY total(value) DESC LIMIT ${settingsLimits.pageSize}`;

/** The webhooks with calls that lists of events leave out, those with the most first. */
export async function readUnaccepted(
  env: Env,
  workspace: WorkspaceRow,
  { webhookId, from, to }: z.output<typeof unacceptedQuery>,
): Promise<Unaccepted> {
  const { results } = await env.LOG.prepare(UNACCEPTED)
    .bind(workspace.id, from, to, webhookId ?? null, JSON.stringify(unacceptedCounters))
    .all<{ webhookId: string; kinds: string }>();
  return {
    data: results.map((row) => ({ ...row, kinds: unacceptedCounters.filter((kind) => row.kinds.includes(kind)) })),
  };
}

export async function readStats(
  env: Env,
  background: Background,
  workspace: WorkspaceRow,
  query: Query,
  now: number,
): Promise<Stats> {
  const { from, to, intervalMs } = spanOf(query, now);
  const { webhookId, destinationId } = query;
  const { rows, rollingUp } = await readSums(env, workspace.id, query, { from, to, intervalMs }, now);
  if (rollingUp) background.waitUntil(rollingUp);

  const points = Array.from({ length: Math.ceil((to - from) / intervalMs) }, (): Sums => ({}));
  for (const { point, name, amount } of rows) addSums(points[point] ?? {}, { [name]: amount });
  // A dead letter can be redelivered or dismissed, so these are counted from the deliveries and not from stored sums.
  for (const sums of points) sums['deadLettered'] = 0;
  const end = from + points.length * intervalMs;
  for (const { failedAt, count } of await deadLettersByMinute(env, workspace, { webhookId, destinationId }, from, end))
    addSums(points[Math.floor((failedAt - from) / intervalMs)] ?? {}, { deadLettered: count });
  return {
    intervalSeconds: intervalMs / SECOND_MS,
    total: countsOf(points.reduce(addSums, {})),
    points: points.map((sums, index) => ({ startsAt: isoTime(from + index * intervalMs), ...countsOf(sums) })),
  };
}
