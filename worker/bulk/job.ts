// A bulk job walks the log, oldest first, one page for each queue message. Ledgers know a page that comes twice.
import { and, eq, sql } from 'drizzle-orm';
import pMap from 'p-map';
import type { BulkRequest } from '../../core/api/bulk.ts';
import { addReasons, type LeftOutReason } from '../../core/api/left-out.ts';
import { groupByLedger, type LedgerRef } from '../../core/ids.ts';
import { runnerLimits } from '../../core/limits.ts';
import { bulkJobs, workspaces, type WorkspaceRow } from '../../core/tables/settings.ts';
import { MiB } from '../../core/units.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';
import { listDeliveries } from '../log/deliveries.ts';
import { listEvents } from '../log/events.ts';
import { listRuns } from '../log/runs.ts';
import { mustWaitForLog } from './gaps.ts';
import { replayEvents } from './replay.ts';
import { type Action, actionFilter, type Replay, replayFilter, type Resume, resumeFilter } from './selection.ts';

const EVENTS_PER_PAGE = 500;
const DELIVERIES_PER_PAGE = 500;
const RUNS_PER_PAGE = 100;
/** A filter may parse every body of a page, and a page that ran out of CPU would do so again each time. */
const BYTES_PER_PAGE = 64 * MiB;

const concurrency = runnerLimits.connections;

/** What became of one event, delivery or run. A replayed event may still have skipped some destinations. */
interface Outcome {
  applied: boolean;
  leftOut: LeftOutReason[];
}

const outcomeOf = (result: 'applied' | LeftOutReason): Outcome =>
  result === 'applied' ? { applied: true, leftOut: [] } : { applied: false, leftOut: [result] };

async function replayPage(env: Env, workspace: WorkspaceRow, request: Replay, bulkId: string, after: string) {
  const listed = await listEvents(env, workspace, replayFilter(request), { after, limit: EVENTS_PER_PAGE });
  let bytes = 0;
  const events = listed.filter(({ sizeBytes }) => (bytes += sizeBytes) <= BYTES_PER_PAGE);
  const replay = async ([ledger, refs]: [string, LedgerRef[]]) => {
    const seqs = refs.map(({ seq }) => seq);
    return (await replayEvents(env, ledger, seqs, request, bulkId)).map((result) =>
      typeof result === 'string' ? outcomeOf('not_found') : { applied: result.sent, leftOut: result.leftOut },
    );
  };
  const outcomes = (await pMap(groupByLedger('evt', events), replay, { concurrency })).flat();
  return { page: events, outcomes, more: listed.length === EVENTS_PER_PAGE || events.length < listed.length };
}

async function actOnPage(env: Env, workspace: WorkspaceRow, request: Action, bulkId: string, after: string) {
  const filter = actionFilter(request);
  const page = await listDeliveries(env, workspace, filter, { after, limit: DELIVERIES_PER_PAGE });
  const act = async ([ledger, refs]: [string, LedgerRef[]]) => {
    const results = await askLedger(env, ledger, (stub) => stub.actInBulk(request.action, refs, filter.status, bulkId));
    return refs.map((_, index) => outcomeOf(results?.[index] ?? 'not_found'));
  };
  const outcomes = (await pMap(groupByLedger('dlv', page), act, { concurrency })).flat();
  return { page, outcomes, more: page.length === DELIVERIES_PER_PAGE };
}

/** How many of these failed runs cannot go on under the latest flow. */
async function countUnfit(env: Env, refs: LedgerRef[]) {
  const problemOf = async (ref: LedgerRef) =>
    (await askLedger(env, ref.ledger, (stub) => stub.run(ref, Number.MAX_SAFE_INTEGER, null)))?.view.latestFlowProblem;
  return (await pMap(refs, problemOf, { concurrency: 1 })).filter(Boolean).length;
}

async function resumePage(env: Env, workspace: WorkspaceRow, request: Resume, bulkId: string, after: string) {
  const page = await listRuns(env, [workspace], resumeFilter(request), { after, limit: RUNS_PER_PAGE });
  const resume = async ([ledger, refs]: [string, LedgerRef[]]) => {
    const resumed = (await askLedger(env, ledger, (stub) => stub.resumeRuns(refs, request.latestFlow, bulkId))) ?? 0;
    const unfit = request.latestFlow && resumed < refs.length ? await countUnfit(env, refs) : 0;
    return refs.map((_, index) =>
      outcomeOf(index < resumed ? 'applied' : index < resumed + unfit ? 'flow_changed' : 'changed'),
    );
  };
  const outcomes = (await pMap(groupByLedger('run', page), resume, { concurrency })).flat();
  return { page, outcomes, more: page.length === RUNS_PER_PAGE };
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
  if (!row || (await mustWaitForLog(env, row.bulk_jobs))) return;
  const { request, cursor, leftOut } = row.bulk_jobs;
  const { page, outcomes, more } = await workOnPage(env, row.workspaces, request, id, cursor);
  // The log may have lost rows just before the page was read.
  if (await mustWaitForLog(env, row.bulk_jobs)) return;
  const applied = outcomes.filter((outcome) => outcome.applied).length;
  const reasons = outcomes.flatMap((outcome) => outcome.leftOut);

  // Of two runners on the same page, only one moves the cursor and carries on.
  const [moved] = await db
    .update(bulkJobs)
    .set({
      cursor: page.at(-1)?.id ?? cursor,
      applied: sql`applied + ${applied}`,
      passedOver: sql`passed_over + ${page.length - applied}`,
      leftOut: addReasons(leftOut, reasons),
      status: more ? undefined : sql`iif(status = 'running', 'done', status)`,
      updatedAt: Date.now(),
    })
    .where(and(eq(bulkJobs.id, id), eq(bulkJobs.cursor, cursor)))
    .returning({ status: bulkJobs.status });
  if (moved?.status === 'running') await wakeBulkJob(env, id);
}
