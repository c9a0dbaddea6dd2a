// Finds what the log lacks. Ask before reading it: a rebuild may end between the read and a later question.
import { and, eq, inArray, isNotNull } from 'drizzle-orm';
import { droppedBefore, type Incomplete, incompleteBy, type LogGap, REBUILDING } from '../../core/api/log-gaps.ts';
import { Refusal } from '../../core/errors.ts';
import { webhooks, type WorkspaceRow } from '../../core/tables/settings.ts';
import { DAY_MS } from '../../core/units.ts';
import { listOf, settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import type { LogFilter } from './conditions.ts';
import { wasRestored } from './rebuild.ts';

export type GapFilter = Pick<LogFilter, 'webhookId' | 'webhookIds' | 'from'> & { status?: readonly string[] };

/** A full log keeps the events, deliveries and runs that have one of these statuses. */
const NEVER_DROPPED = ['pending', 'failed', 'signature_invalid'];

async function isRebuilding(env: Env, workspaces: WorkspaceRow[], { webhookId, webhookIds }: GapFilter) {
  const named = webhookId ? [webhookId] : webhookIds;
  const searched = named
    ? inArray(webhooks.id, listOf(named))
    : inArray(webhooks.workspaceId, listOf(workspaces.map(({ id }) => id)));
  // In this order, since cron starts the rebuild before it repairs the mark.
  if (await wasRestored(env)) return true;
  const unfinished = and(searched, isNotNull(webhooks.logRebuild), eq(webhooks.deleted, false));
  return (await settingsDb(env).select({ id: webhooks.id }).from(webhooks).where(unfinished).limit(1)).length > 0;
}

function droppedRows(workspaces: WorkspaceRow[], { from = 0, status }: GapFilter): LogGap[] {
  if (status?.every((each) => NEVER_DROPPED.includes(each))) return [];
  const times = workspaces
    .filter(
      ({ logDroppedBefore, deliveryDays }) => logDroppedBefore > Math.max(from, Date.now() - deliveryDays * DAY_MS),
    )
    .map(({ logDroppedBefore }) => logDroppedBefore);
  return times.length > 0 ? [droppedBefore(Math.max(...times))] : [];
}

export async function logGaps(env: Env, workspaces: WorkspaceRow[], filter: GapFilter): Promise<LogGap[]> {
  const rebuilding = (await isRebuilding(env, workspaces, filter)) ? [REBUILDING] : [];
  return [...rebuilding, ...droppedRows(workspaces, filter)];
}

/** Reads from the log, and adds `incomplete` to the answer if something may be missing from it. */
export async function withGaps<T extends object>(
  env: Env,
  workspaces: WorkspaceRow[],
  filter: GapFilter,
  read: () => Promise<T>,
): Promise<T & Incomplete> {
  const gaps = await logGaps(env, workspaces, filter);
  return { ...(await read()), ...incompleteBy(gaps) };
}

/** For a decision that needs the whole log. `consequence` says what cannot be done. */
export function refuseIfRebuilding(gaps: LogGap[], consequence: string) {
  if (gaps.includes(REBUILDING))
    throw new Refusal('log_rebuilding', `The log is being rebuilt, so ${consequence}. Try again in a few minutes.`);
}
