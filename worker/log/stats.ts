import { and, eq, gte, lt, sql } from 'drizzle-orm';
import type { z } from 'zod';
import { isoTime } from '../../core/api/common.ts';
import type { Stats, statsQuery } from '../../core/api/stats.ts';
import { invalidInput } from '../../core/errors.ts';
import { searchLimits } from '../../core/limits.ts';
import { addSums, countsOf, FINE_ROLLUPS_KEPT_MS, rollupSpansMs, type Sums } from '../../core/rollups.ts';
import { rollups } from '../../core/tables/log.ts';
import type { WorkspaceRow } from '../../core/tables/settings.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { logDb } from '../database.ts';
import type { Env } from '../env.ts';
import { deadLettersByMinute } from './deliveries.ts';

const USUAL_INTERVALS_MS = [MINUTE_MS, 5 * MINUTE_MS, HOUR_MS, 6 * HOUR_MS, DAY_MS];

type Query = z.output<typeof statsQuery>;

function spanOf(query: Query, now: number) {
  const to = query.to ?? now + 1;
  const from = query.from ?? to - DAY_MS;
  const refuse = (path: string, message: string) => invalidInput([{ path, message }]);
  if (from >= to) throw refuse('from', 'must be before to');
  const finestMs = from < now - FINE_ROLLUPS_KEPT_MS ? rollupSpansMs.coarse : rollupSpansMs.fine;
  const usualMs = USUAL_INTERVALS_MS.find((ms) => ms >= finestMs && (to - from) / ms <= 120) ?? DAY_MS;
  const intervalMs = query.intervalSeconds ? query.intervalSeconds * SECOND_MS : usualMs;
  if (intervalMs % finestMs !== 0)
    throw refuse('intervalSeconds', `must be whole hours to look back more than ${searchLimits.minuteCountDays} days`);
  if ((to - from) / intervalMs > searchLimits.chartPoints)
    throw refuse('intervalSeconds', `gives more than ${searchLimits.chartPoints} points`);
  return { from: Math.floor(from / intervalMs) * intervalMs, to, intervalMs };
}

export async function readStats(env: Env, workspace: WorkspaceRow, query: Query, now: number): Promise<Stats> {
  const { from, to, intervalMs } = spanOf(query, now);
  const spanMs = intervalMs % rollupSpansMs.coarse === 0 ? rollupSpansMs.coarse : rollupSpansMs.fine;
  const { webhookId, destinationId } = query;
  const slash = sql`instr(sum.key || '/', '/')`;
  const conditions = and(
    eq(rollups.webhookId, webhookId ?? workspace.id),
    eq(rollups.spanMs, spanMs),
    gte(rollups.startsAt, from),
    lt(rollups.startsAt, to),
    destinationId ? sql`substr(sum.key, ${slash} + 1) IN ('', ${destinationId})` : undefined,
  );
  const rows = await logDb(env).all<{ point: number; name: string; amount: number }>(
    sql`SELECT CAST((${rollups.startsAt} - ${from}) / ${intervalMs} AS INTEGER) AS point,
          substr(sum.key, 1, ${slash} - 1) AS name, total(sum.value) AS amount
        FROM ${rollups}, json_each(${rollups.sums}) AS sum WHERE ${conditions} GROUP BY 1, 2`,
  );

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
