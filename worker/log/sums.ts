import { rollUp, sumsQuery } from '../../core/log/rollups.ts';
import { HOUR_MS, MINUTE_MS } from '../../core/units.ts';
import type { Env } from '../env.ts';

const ROWS_WORTH_A_ROLLUP = 500;

/** The counts by interval and name. `rollingUp` ends once any rollups that would have sped up this read are made. */
export async function readSums(
  env: Env,
  workspaceId: string,
  { webhookId, destinationId }: { webhookId?: string; destinationId?: string },
  { from, to, intervalMs }: { from: number; to: number; intervalMs: number },
  now: number,
) {
  const spanMs = intervalMs % HOUR_MS === 0 ? HOUR_MS : MINUTE_MS;
  const { results: rows } = await env.LOG.prepare(sumsQuery(webhookId ? 'webhook_id' : 'workspace_id', spanMs))
    .bind(webhookId ?? workspaceId, from, Math.ceil(to / spanMs) * spanMs, intervalMs, destinationId ?? null)
    .all<{ point: number; name: string; amount: number }>();
  // Ledgers make rollups as they write, but not of their last minute, nor for a workspace of many quiet webhooks.
  if ((rows.find(({ name }) => name === 'rows')?.amount ?? 0) <= ROWS_WORTH_A_ROLLUP) return { rows };
  const statements = rollUp(workspaceId, webhookId, from, to, now).map(([text, ...values]) =>
    env.LOG.prepare(text).bind(...values),
  );
  const rollingUp = env.LOG.batch(statements).catch((error: unknown) => console.error('No rollups were made.', error));
  return { rows, rollingUp };
}
