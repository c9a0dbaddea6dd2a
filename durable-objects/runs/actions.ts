// What people, bulk jobs and other runs do to a run that exists.
import type { DeliveryRef } from '../../core/ids.ts';
import { resumeProblem } from '../../core/runs/resume.ts';
import { addJob, jobAt, newJob, RUNS, saveJob } from '../jobs/table.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { cancelRun } from './outcome.ts';
import { runAt, type RunRow, stepsLeadingTo, updateRun } from './table.ts';
import { flowAt } from './versions.ts';

/** Why a failed run cannot be resumed under the current version of its flow. */
export function latestFlowProblem(store: Store, run: RunRow): string | null {
  const latestKey = settingsOf(store).flow?.version ?? null;
  if (run.status !== 'failed' || run.flowKey === null || run.flowKey === latestKey) return null;
  const parents = run.state.failed.map(({ parent }) => parent);
  const steps = new Map(stepsLeadingTo(store, run, parents).map((step) => [step.number, step]));
  return resumeProblem(run.state, steps, flowAt(store, run.flowKey), flowAt(store, latestKey)) ?? null;
}

/** Takes up the steps that failed, and no others. False if the run has not failed, or does not fit the latest flow. */
export function resumeRun(store: Store, ref: DeliveryRef, latestFlow: boolean, bulkId: string, now: number) {
  const run = runAt(store, ref);
  if (run?.bulkId === bulkId) return true;
  if (run?.status !== 'failed' || (latestFlow && latestFlowProblem(store, run))) return false;
  const flowKey = (latestFlow && run.flowKey !== null && settingsOf(store).flow?.version) || run.flowKey;
  const state = { ...run.state, agenda: run.state.failed, failed: [], error: null };
  updateRun(store, ref, { status: 'pending', finishedAt: null, flowKey, state, bulkId }, now);
  addJob(store, newJob(ref, RUNS, null, now));
  return true;
}

/** Stops a pending run after the step that is under way, or takes a failed one off the list. */
export function stopRun(store: Store, ref: DeliveryRef, now: number): boolean {
  const run = runAt(store, ref);
  if (run?.status !== 'pending' && run?.status !== 'failed') return run?.status === 'cancelled';
  const job = jobAt(store, ref);
  if (job?.state === 'leased') saveJob(store, { ...job, cancelled: true });
  else cancelRun(store, run, job, now);
  return true;
}

/** The flow that this run waits for has ended. */
export function nudgeRun(store: Store, ref: DeliveryRef, now: number) {
  const job = jobAt(store, ref);
  if (job?.target !== RUNS) return;
  saveJob(store, job.state === 'leased' ? { ...job, nudged: true } : { ...job, dueAt: Math.min(job.dueAt, now) });
}
