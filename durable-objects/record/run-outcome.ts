import { unquotedState } from '../../core/log/unquoted.ts';
// The ways in which a run ends.
import type { RunState } from '../../core/runs/state.ts';
import type { Database } from '../tables/database.ts';
import { endJob, type Job } from '../tables/jobs.ts';
import { type RunRow, updateRun } from '../tables/runs.ts';
import { descendsFromAlert, raiseAlert } from './alerts.ts';
import { wakeWaiters } from './answers.ts';
import { applyVerdict } from './verdicts.ts';

export function cancelRun(db: Database, run: RunRow, job: Job | undefined, now: number) {
  if (job) endJob(db, job, now);
  if (run.state.hold) applyVerdict(db, run, { accepted: false, reason: 'the run was cancelled' }, now);
  const state = { ...run.state, agenda: [], failed: [], hold: null };
  updateRun(db, run, { status: 'cancelled', state, finishedAt: now }, now);
  wakeWaiters(db, run.seq);
}

export function endRun(db: Database, run: RunRow, state: RunState, job: Job, now: number) {
  if (job.cancelled) return cancelRun(db, { ...run, state }, job, now);
  endJob(db, job, now);
  const { error, rejection } = state;
  const status = error === null ? (rejection === null ? 'succeeded' : 'rejected') : 'failed';
  updateRun(db, run, { status, state, finishedAt: now }, now);
  wakeWaiters(db, run.seq);
  if (error !== null && run.trigger !== 'test' && !descendsFromAlert(db, run.seq)) {
    raiseAlert(db, 'run.failed', null, `Latest reason: ${unquotedState(state).error}`, now);
  }
}

/** For trouble that no step reports. Resuming the run takes up all that was left. */
export function giveUp(db: Database, run: RunRow, job: Job, error: string, now: number) {
  const { agenda, failed } = run.state;
  endRun(db, run, { ...run.state, error, errorSummary: error, agenda: [], failed: [...failed, ...agenda] }, job, now);
}
