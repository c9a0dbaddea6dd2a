import { isoTime, isoTimeOrNull } from '../../core/api/common.ts';
import type { Run, RunSummary } from '../../core/api/run.ts';
import { type DeliveryRef, eventIdOf, runIdOf } from '../../core/ids.ts';
import type { Step } from '../../core/runs/state.ts';
import { MiB } from '../../core/units.ts';
import { type EventOutline, callerOf, summaryOf } from '../arrivals.ts';
import { jobAt } from '../jobs/table.ts';
import { latestFlowProblem } from '../runs/actions.ts';
import { firstRunOf, runAt, type RunRow, selectSteps, stepsLeadingTo } from '../runs/table.ts';
import { flowAt } from '../runs/versions.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';

const STEPS_PER_PAGE = 100;
const PAGE_LENGTH = MiB;

export const reasonOfRun = ({ status, state }: RunRow) =>
  status === 'failed' ? state.error : status === 'rejected' ? state.rejection : null;

export function summariseRun(store: Store, arrival: EventOutline, run: RunRow): RunSummary {
  const { ledger, webhookId } = settingsOf(store);
  const { status, trigger, flowKey, state } = run;
  const eventId = eventIdOf(ledger, run.seq);
  const caller = callerOf(arrival);
  return {
    id: runIdOf(ledger, run),
    eventId,
    webhookId,
    correlationId: caller?.correlationId ?? eventId,
    callerRunId: caller?.runId ?? null,
    status,
    reason: reasonOfRun(run),
    trigger,
    flowVersion: flowKey !== null && flowKey > 0 ? flowKey : null,
    stepCount: state.steps,
    warningCount: state.logs.filter(({ level }) => level === 'warning').length,
    createdAt: isoTime(run.createdAt),
    finishedAt: isoTimeOrNull(run.finishedAt),
  };
}

export function readFirstRun(store: Store, seq: number) {
  const [run, arrival] = [firstRunOf(store, seq), summaryOf(store, seq)];
  return run && arrival && summariseRun(store, arrival, run);
}

function whatNext(store: Store, run: RunRow, now: number): [Run['waitingFor'], at?: number] {
  const job = jobAt(store, run);
  if (!job) return [null];
  if (job.state === 'leased') return ['step'];
  const [task] = run.state.agenda.toSorted((a, b) => (a.dueAt ?? 0) - (b.dueAt ?? 0));
  if (task && 'waiting' in task && task.waiting) return ['webhook', task.waiting.until];
  if (job.dueAt <= now || !task?.dueAt) return ['turn', job.dueAt];
  return [task.kind === 'node' && task.retry ? 'retry' : 'delay', job.dueAt];
}

function pageOfSteps(store: Store, ref: DeliveryRef, after: number, nodeId: string | null) {
  const rest = 'number > ?3 AND (?4 IS NULL OR nodeId = ?4) ORDER BY number LIMIT ?5';
  const rows = selectSteps(store, ref, rest, after, nodeId, STEPS_PER_PAGE + 1);
  const steps: Step[] = [];
  let length = 0;
  for (const step of rows.slice(0, STEPS_PER_PAGE)) {
    if (length > PAGE_LENGTH) break;
    length += (step.record?.length ?? 0) + (step.result?.length ?? 0);
    steps.push(step);
  }
  return { steps, more: steps.length < rows.length };
}

/** The Worker works out the steps' inputs, since the first of them may be a body in R2. */
export function readRun(store: Store, ref: DeliveryRef, after: number, nodeId: string | null, now: number) {
  const run = runAt(store, ref);
  const arrival = summaryOf(store, ref.seq);
  if (!run || !arrival) return undefined;
  const [waitingFor, at] = whatNext(store, run, now);
  const { steps, more } = pageOfSteps(store, ref, after, nodeId);
  const path = store.all<Run['path'][number]>(
    `SELECT nodeId, status, port, count(*) AS steps FROM steps
     WHERE seq = ? AND n = ? AND nodeId IS NOT NULL AND type NOT IN ('link', 'tool') GROUP BY 1, 2, 3 ORDER BY min(number)`,
    ref.seq,
    ref.n,
  );
  const view = {
    ...summariseRun(store, arrival, run),
    waitingFor,
    nextStepAt: isoTimeOrNull(at),
    latestFlowProblem: latestFlowProblem(store, run),
    logs: run.state.logs,
    flow: flowAt(store, run.flowKey),
    path,
  };
  const earlierSteps = stepsLeadingTo(
    store,
    ref,
    steps.map(({ parent }) => parent),
  );
  return { view, params: run.state.params, steps, more, earlierSteps };
}
