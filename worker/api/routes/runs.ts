import { and, eq, inArray, sql } from 'drizzle-orm';
import { toPage } from '../../../core/api/common.ts';
import { logPageOf } from '../../../core/api/log-gaps.ts';
import {
  logLineSchema,
  logQuery,
  resumeSchema,
  runQuery,
  runSchema,
  runSummarySchema,
  stepsQuery,
} from '../../../core/api/run.ts';
import { Refusal } from '../../../core/errors.ts';
import type { LedgerRef } from '../../../core/ids.ts';
import { webhooks, workspaces } from '../../../core/tables/settings.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { workspacesInReach } from '../../auth/reach.ts';
import { listOf } from '../../database.ts';
import { askLedger } from '../../ledgers.ts';
import { withGaps } from '../../log/gaps.ts';
import { listLogLines, listRuns } from '../../log/runs.ts';
import { viewRun } from '../../runs/view.ts';
import { findInLedger, findLog, present } from '../find.ts';
import { operation } from '../operation.ts';

/** The workspaces that a filter means. A correlation id means all that are within reach. */
async function findRunLog<Filter extends { correlationId?: string; workspaceId?: string; webhookId?: string }>(
  context: PrincipalContext,
  given: Filter,
) {
  const { workspace, filter } = await findLog(context, given);
  if (!given.correlationId || given.workspaceId || given.webhookId) return { searched: [workspace], filter };
  const searched = await context.db.select().from(workspaces).where(workspacesInReach(context.principal));
  return { searched, filter };
}

export async function showRun(context: PrincipalContext, ref: LedgerRef, query = { after: 0 }) {
  const namesInReach = async (ids: string[]) => {
    if (ids.length === 0) return new Map<string, string>();
    const rows = await context.db
      .select({ id: webhooks.id, name: sql<string>`${webhooks.settings} ->> 'name'` })
      .from(webhooks)
      .innerJoin(workspaces, eq(workspaces.id, webhooks.workspaceId))
      .where(and(inArray(webhooks.id, listOf(ids)), workspacesInReach(context.principal)));
    return new Map(rows.map(({ id, name }) => [id, name]));
  };
  return present(await viewRun(context.env, ref, query, namesInReach), 'run');
}

async function findRun(context: PrincipalContext): Promise<LedgerRef> {
  const { ledger, seq, n } = await findInLedger(context, 'run');
  return { ledger, seq, n };
}

const list = operation({
  route: 'GET /runs',
  summary: 'List runs',
  scope: 'events:read',
  query: runQuery,
  response: logPageOf(runSummarySchema),
  async handle(context) {
    const { searched, filter } = await findRunLog(context, context.query);
    const { cursor, limit } = filter;
    return withGaps(context.env, searched, filter, async () =>
      toPage(await listRuns(context.env, searched, filter, { before: cursor, limit: limit + 1 }), limit),
    );
  },
});

const read = operation({
  route: 'GET /runs/{id}',
  summary: 'Read a run with its steps',
  scope: 'events:read',
  query: stepsQuery,
  response: runSchema,
  handle: async (context) => showRun(context, await findRun(context), context.query),
});

const resume = operation({
  route: 'POST /runs/{id}/resume',
  summary: 'Resume a failed run from the steps that failed',
  scope: 'events:write',
  body: resumeSchema,
  response: runSchema,
  async handle(context) {
    const { env, body, requestId } = context;
    const ref = await findRun(context);
    const resumed = await askLedger(env, ref.ledger, (stub) => stub.resumeRuns([ref], body.latestFlow, requestId));
    const run = await showRun(context, ref);
    if (resumed) return run;
    const message = run.latestFlowProblem
      ? `This run cannot be resumed with the latest flow: ${run.latestFlowProblem}. Resume it with its own flow, or replay its event with the flow.`
      : `Only a failed run can be resumed, and this one is ${run.status}.`;
    throw new Refusal('conflict', message);
  },
});

const cancel = operation({
  route: 'POST /runs/{id}/cancel',
  summary: 'Cancel a pending or failed run',
  description: 'A step that is under way is finished first. Deliveries that wait for its validator are skipped.',
  scope: 'events:write',
  response: runSchema,
  async handle(context) {
    const ref = await findRun(context);
    const stopped = await askLedger(context.env, ref.ledger, (stub) => stub.stopRun(ref));
    const run = await showRun(context, ref);
    if (!stopped) throw new Refusal('conflict', `This run has already ended as ${run.status}.`);
    return run;
  },
});

const logs = operation({
  route: 'GET /logs',
  summary: 'List the warnings and errors of runs',
  scope: 'events:read',
  query: logQuery,
  response: logPageOf(logLineSchema),
  async handle(context) {
    const { searched, filter } = await findRunLog(context, context.query);
    return withGaps(context.env, searched, filter, async () =>
      toPage(await listLogLines(context.env, searched, filter), filter.limit),
    );
  },
});

export const runOperations = [list, read, resume, cancel, logs];
