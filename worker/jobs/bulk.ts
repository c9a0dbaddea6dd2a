// A bulk job walks the log, oldest first, one page for each queue message. Ledgers know a page that comes twice.
import { and, eq, sql } from 'drizzle-orm';
import pMap from 'p-map';
import type { BulkRequest } from '../../core/api/bulk.ts';
import type { Cause, DeliveryStatus } from '../../core/api/delivery.ts';
import { eventStatuses } from '../../core/api/event.ts';
import { groupByLedger, type LedgerRef } from '../../core/ids.ts';
import { runnerLimits } from '../../core/limits.ts';
import { bulkJobs, workspaces, type WorkspaceRow } from '../../core/tables/settings.ts';
import { MiB } from '../../core/units.ts';
import { BodyMissing } from '../bodies.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';
import { countDeliveries, listDeliveries } from '../log/deliveries.ts';
import { countEvents, listEvents } from '../log/events.ts';
import { countRuns, listRuns } from '../log/runs.ts';
import { replayEvent } from './replay.ts';

const EVENTS_PER_PAGE = 100;
const DELIVERIES_PER_PAGE = 500;
/** A filter may parse every body of a page, and a page that ran out of CPU would do so again each time. */
const BYTES_PER_PAGE = 64 * MiB;

type Replay = Extract<BulkRequest, { action: 'replay' }>;
type Resume = Extract<BulkRequest, { action: 'resume' }>;
type Action = Exclude<BulkRequest, Replay | Resume>;

// Sample payments, row sends, and what a filter or a validator kept out, are sent only when they are asked for by name.
const isBroad = ({ filter, eventIds }: Pick<BulkRequest, 'filter' | 'eventIds'>) =>
  !eventIds && !['webhookId', 'destinationId', 'source', 'id'].some((field) => Object.hasOwn(filter, field));

const replayFilter = ({ filter, eventIds }: Replay) => ({
  ...filter,
  eventIds,
  withoutRowSends: isBroad({ filter, eventIds }),
  withoutTests: !eventIds && !filter.source && !filter.id,
  status: (filter.status ?? eventStatuses).filter((status) => status !== 'signature_invalid'),
});

const actionFilter = ({ action, filter, eventIds }: Action) => ({
  ...filter,
  eventIds,
  status: filter.status ?? [(action === 'cancel' ? 'pending' : 'failed') as DeliveryStatus],
  withoutRowSends: action === 'redeliver' && isBroad({ filter, eventIds }),
  notCause: action === 'redeliver' && !filter.cause ? (['test', 'filtered', 'rejected'] as Cause[]) : undefined,
});

const resumeFilter = ({ filter, eventIds }: Resume) => ({ ...filter, eventIds, status: ['failed' as const] });

export function countMatching(env: Env, workspace: WorkspaceRow, request: BulkRequest) {
  if (request.action === 'replay') return countEvents(env, workspace, replayFilter(request));
  if (request.action === 'resume') return countRuns(env, [workspace], resumeFilter(request));
  return countDeliveries(env, workspace, actionFilter(request));
}

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
const concurrency = runnerLimits.connections;

async function replayPage(env: Env, workspace: WorkspaceRow, request: Replay, bulkId: string, after: string) {
  const listed = await listEvents(env, workspace, replayFilter(request), { after, limit: EVENTS_PER_PAGE });
  let bytes = 0;
  const events = listed.filter(({ sizeBytes }) => (bytes += sizeBytes) <= BYTES_PER_PAGE);
  const replayInOrder = async ([, refs]: [string, LedgerRef[]]) => {
    let applied = 0;
    for (const ref of refs) {
      const answer = await replayEvent(env, ref, request, bulkId).catch((error: unknown) => {
        if (!(error instanceof BodyMissing)) throw error;
      });
      if (answer?.status === 'replayed') applied += 1;
    }
    return applied;
  };
  const applied = sum(await pMap(groupByLedger('evt', events), replayInOrder, { concurrency }));
  return { page: events, applied, more: listed.length === EVENTS_PER_PAGE || events.length < listed.length };
}

async function actOnPage(env: Env, workspace: WorkspaceRow, request: Action, bulkId: string, after: string) {
  const filter = actionFilter(request);
  const page = await listDeliveries(env, workspace, filter, { after, limit: DELIVERIES_PER_PAGE });
  const act = async ([ledger, refs]: [string, LedgerRef[]]) =>
    (await askLedger(env, ledger, (stub) => stub.actInBulk(request.action, refs, filter.status, bulkId))) ?? 0;
  const applied = sum(await pMap(groupByLedger('dlv', page), act, { concurrency }));
  return { page, applied, more: page.length === DELIVERIES_PER_PAGE };
}

async function resumePage(env: Env, workspace: WorkspaceRow, request: Resume, bulkId: string, after: string) {
  const page = await listRuns(env, [workspace], resumeFilter(request), { after, limit: EVENTS_PER_PAGE });
  const resume = async ([ledger, refs]: [string, LedgerRef[]]) =>
    (await askLedger(env, ledger, (stub) => stub.resumeRuns(refs, request.latestFlow, bulkId))) ?? 0;
  const applied = sum(await pMap(groupByLedger('run', page), resume, { concurrency }));
  return { page, applied, more: page.length === EVENTS_PER_PAGE };
}

function workOnPage(env: Env, workspace: WorkspaceRow, request: BulkRequest, bulkId: string, after: string) {
  if (request.action === 'replay') return replayPage(env, workspace, request, bulkId, after);
  if (request.action === 'resume') return resumePage(env, workspace, request, bulkId, after);
  return actOnPage(env, workspace, request, bulkId, after);
}

export const wakeBulkJob = (env: Env, bulkJobId: string) => env.BULK_QUEUE.send({ bulkJobId });

export async function runBulkJob(env: Env, id: string) {
  const db = settingsDb(env);
  const [row] = await db
    .select()
    .from(bulkJobs)
    .innerJoin(workspaces, eq(workspaces.id, bulkJobs.workspaceId))
    .where(and(eq(bulkJobs.id, id), eq(bulkJobs.status, 'running')));
  if (!row) return;
  const { request, cursor } = row.bulk_jobs;
  const { page, applied, more } = await workOnPage(env, row.workspaces, request, id, cursor);

  // Of two runners on the same page, only one moves the cursor and carries on.
  const [moved] = await db
    .update(bulkJobs)
    .set({
      cursor: page.at(-1)?.id ?? cursor,
      applied: sql`applied + ${applied}`,
      passedOver: sql`passed_over + ${page.length - applied}`,
      status: more ? undefined : sql`iif(status = 'running', 'done', status)`,
      updatedAt: Date.now(),
    })
    .where(and(eq(bulkJobs.id, id), eq(bulkJobs.cursor, cursor)))
    .returning({ status: bulkJobs.status });
  if (moved?.status === 'running') await wakeBulkJob(env, id);
}
