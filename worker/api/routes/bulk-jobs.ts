import { and, eq, inArray } from 'drizzle-orm';
import {
  bulkCountSchema,
  bulkJobSchema,
  type BulkJobView,
  type BulkRequest,
  bulkRequestSchema,
} from '../../../core/api/bulk.ts';
import { isoTime, pageOf, pageQuery, workspaceField } from '../../../core/api/common.ts';
import { viewLeftOut } from '../../../core/api/left-out.ts';
import { incompleteBy } from '../../../core/api/log-gaps.ts';
import { unknownIds } from '../../../core/api/validate.ts';
import { newId } from '../../../core/ids.ts';
import { bulkJobs, destinations, webhooks } from '../../../core/tables/settings.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { gapsOf } from '../../bulk/gaps.ts';
import { wakeBulkJob } from '../../bulk/job.ts';
import { countMatching, type Replay } from '../../bulk/selection.ts';
import { listOf } from '../../database.ts';
import { refuseIfRebuilding } from '../../log/gaps.ts';
import { findInWorkspace, findLog, findWorkspace, present } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';
import { refuseIfAny, refuseIfNothingToReplay } from '../settings-checks.ts';

function view(row: typeof bulkJobs.$inferSelect): BulkJobView {
  const { id, workspaceId, request, status, total, applied, passedOver } = row;
  const times = { createdAt: isoTime(row.createdAt), finishedAt: status === 'running' ? null : isoTime(row.updatedAt) };
  const leftOut = viewLeftOut(request.action, row.leftOut);
  const incomplete = incompleteBy(row.gaps.filter(({ reason }) => status === 'running' || reason !== 'rebuilding'));
  return {
    id,
    workspaceId,
    action: request.action,
    status,
    total,
    applied,
    passedOver,
    leftOut,
    ...times,
    ...incomplete,
  };
}

const findJob = (context: PrincipalContext) => findInWorkspace(context, bulkJobs, 'bulk job');

/** A replay to chosen destinations takes only the events of their webhooks. Events named by id are reported instead. */
async function narrowToDestinations({ db }: PrincipalContext, workspaceId: string, request: Replay) {
  refuseIfNothingToReplay(request);
  const { destinationIds: ids, eventIds, filter } = request;
  if (!ids?.length) return {};
  const owners = filter.webhookId ? eq(webhooks.id, filter.webhookId) : eq(webhooks.workspaceId, workspaceId);
  const rows = await db
    .select({ id: destinations.id, webhookId: destinations.webhookId })
    .from(destinations)
    .innerJoin(webhooks, eq(webhooks.id, destinations.webhookId))
    .where(and(owners, inArray(destinations.id, listOf(ids))));
  const where = filter.webhookId ? "of the filter's webhook" : 'in this workspace';
  refuseIfAny(unknownIds('destinationIds', ids, rows, `is not a destination ${where}`));
  return eventIds ? {} : { webhookIds: [...new Set(rows.map(({ webhookId }) => webhookId))] };
}

/** Pins a request to its workspace and to the events that exist now, and counts what it matches. */
async function pin(context: PrincipalContext, given: BulkRequest) {
  const { workspace, filter } = await findLog(context, given.filter);
  const narrowing = given.action === 'replay' && (await narrowToDestinations(context, workspace.id, given));
  const to = Math.min(filter.to ?? Infinity, Date.now() + 1);
  const request = { ...given, filter: { ...filter, ...narrowing, to } } as BulkRequest & { filter: { to: number } };
  const gaps = await gapsOf(context.env, workspace, request);
  refuseIfRebuilding(gaps, 'a bulk job would miss events');
  return { workspaceId: workspace.id, request, gaps, ...(await countMatching(context.env, workspace, request)) };
}

const count = operation({
  route: 'POST /bulk-jobs/count',
  summary: 'Count what a bulk job would touch',
  scope: 'events:read',
  body: bulkRequestSchema,
  response: bulkCountSchema,
  async handle(context) {
    const { request, total, leftOut, gaps } = await pin(context, context.body);
    return {
      count: total,
      leftOut: viewLeftOut(request.action, leftOut),
      to: isoTime(request.filter.to),
      ...incompleteBy(gaps),
    };
  },
});

const create = operation({
  route: 'POST /bulk-jobs',
  summary: 'Replay, redeliver, cancel or resume by filter',
  description: 'The job works oldest first, in the background.',
  scope: 'events:write',
  body: bulkRequestSchema,
  response: bulkJobSchema,
  status: 201,
  async handle(context) {
    const { env, db, now } = context;
    const id = newId('bulk', now);
    const values = {
      id,
      ...(await pin(context, context.body)),
      status: 'running' as const,
      createdAt: now,
      updatedAt: now,
    };
    const [row] = await db.insert(bulkJobs).values(values).returning();
    await wakeBulkJob(env, id).catch((error: unknown) => console.error('A bulk job is left for cron to start.', error));
    return view(present(row, 'bulk job'));
  },
});

const list = operation({
  route: 'GET /bulk-jobs',
  summary: 'List bulk jobs of the last 30 days',
  scope: 'events:read',
  query: pageQuery.extend(workspaceField),
  response: pageOf(bulkJobSchema),
  async handle(context) {
    const workspace = await findWorkspace(context, context.query.workspaceId);
    const page = await newestFirst(context, bulkJobs, eq(bulkJobs.workspaceId, workspace.id));
    return { ...page, data: page.data.map(view) };
  },
});

const read = operation({
  route: 'GET /bulk-jobs/{id}',
  summary: "Read a bulk job's progress",
  scope: 'events:read',
  response: bulkJobSchema,
  handle: async (context) => view(await findJob(context)),
});

const stop = operation({
  route: 'POST /bulk-jobs/{id}/stop',
  summary: 'Stop a bulk job',
  description: 'The page that it is working on is finished. What it has done stays done.',
  scope: 'events:write',
  response: bulkJobSchema,
  async handle(context) {
    const { db, id, now } = context;
    await findJob(context);
    await db
      .update(bulkJobs)
      .set({ status: 'stopped', updatedAt: now })
      .where(and(eq(bulkJobs.id, id), eq(bulkJobs.status, 'running')));
    return view(await findJob(context));
  },
});

export const bulkJobOperations = [count, create, list, read, stop];
