// The ways in which a run ends.
import type { RunState } from '../../core/runs/state.ts';
import { unquotedState } from '../../core/unquoted.ts';
import { descendsFromAlert, raiseAlert } from '../jobs/alerts.ts';
import { endJob, type Job } from '../jobs/table.ts';
import type { Store } from '../store.ts';
import { wakeWaiters } from './answers.ts';
import { applyVerdict } from './holds.ts';
import { type RunRow, updateRun } from './table.ts';

export function cancelRun(store: Store, run: RunRow, job: Job | undefined, now: number) {
  if (job) endJob(store, job, now);
  if (run.state.hold) applyVerdict(store, run, { accepted: false, reason: 'the run was cancelled' }, now);
  const state = { ...run.state, agenda: [], failed: [], hold: null };
  updateRun(store, run, { status: 'cancelled', state, finishedAt: now }, now);
  wakeWaiters(store, run.seq);
}

export function endRun(store: Store, run: RunRow, state: RunState, job: Job, now: number) {
  if (job.cancelled) return cancelRun(store, { ...run, state }, job, now);
  endJob(store, job, now);
  const { error, rejection } = state;
  const status = error === null ? (rejection === null ? 'succeeded' : 'rejected') : 'failed';
  updateRun(store, run, { status, state, finishedAt: now }, now);
  wakeWaiters(store, run.seq);
  if (error !== null && run.trigger !== 'test' && !descendsFromAlert(store, run.seq)) {
    raiseAlert(store, 'run.failed', null, `Latest reason: ${unquotedState(state).error}`, now);
  }
}

/** For trouble that no step reports. Resuming the run takes up all that was left. */
export function giveUp(store: Store, run: RunRow, job: Job, error: string, now: number) {
  const { agenda, failed } = run.state;
  endRun(
    store,
    run,
    { ...run.state, error, errorSummary: error, agenda: [], failed: [...failed, ...agenda] },
    job,
    now,
  );
}
