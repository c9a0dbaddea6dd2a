// What people, bulk jobs and other runs do to a run that exists.
import type { DeliveryRef } from '../../core/ids.ts';
import { resumeProblem } from '../../core/runs/resume.ts';
import { cancelRun } from '../record/run-outcome.ts';
import type { Database } from '../tables/database.ts';
import { flowAt } from '../tables/flows.ts';
import { addJob, jobAt, newJob, RUNS, saveJob } from '../tables/jobs.ts';
import { runAt, type RunRow, stepsLeadingTo, updateRun } from '../tables/runs.ts';
import { settingsOf } from '../tables/settings.ts';

/** Why a failed run cannot be resumed under the current version of its flow. */
export function latestFlowProblem(db: Database, run: RunRow): string | null {
  const latestKey = settingsOf(db).flow?.version ?? null;
  if (run.status !== 'failed' || run.flowKey === null || run.flowKey === latestKey) return null;
  const parents = run.state.failed.map(({ parent }) => parent);
  const steps = new Map(stepsLeadingTo(db, run, parents).map((step) => [step.number, step]));
  return resumeProblem(run.state, steps, flowAt(db, run.flowKey), flowAt(db, latestKey)) ?? null;
}

/** Takes up the steps that failed, and no others. False if the run has not failed, or does not fit the latest flow. */
export function resumeRun(db: Database, ref: DeliveryRef, latestFlow: boolean, bulkId: string, now: number) {
  const run = runAt(db, ref);
  if (run?.bulkId === bulkId) return true;
  if (run?.status !== 'failed' || (latestFlow && latestFlowProblem(db, run))) return false;
  const flowKey = (latestFlow && run.flowKey !== null && settingsOf(db).flow?.version) || run.flowKey;
  const state = { ...run.state, agenda: run.state.failed, failed: [], error: null };
  updateRun(db, ref, { status: 'pending', finishedAt: null, flowKey, state, bulkId }, now);
  addJob(db, newJob(ref, RUNS, null, now));
  return true;
}

/** Stops a pending run after the step that is under way, or takes a failed one off the list. */
export function stopRun(db: Database, ref: DeliveryRef, now: number): boolean {
  const run = runAt(db, ref);
  if (run?.status !== 'pending' && run?.status !== 'failed') return run?.status === 'cancelled';
  const job = jobAt(db, ref);
  if (job?.state === 'leased') saveJob(db, { ...job, cancelled: true });
  else cancelRun(db, run, job, now);
  return true;
}

/** The flow that this run waits for has ended. */
export function nudgeRun(db: Database, ref: DeliveryRef, now: number) {
  const job = jobAt(db, ref);
  if (job?.target !== RUNS) return;
  saveJob(db, job.state === 'leased' ? { ...job, nudged: true } : { ...job, dueAt: Math.min(job.dueAt, now) });
}
