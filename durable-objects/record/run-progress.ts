// Takes in what a runner has done. Its token outlasts an expired lease until the next one, so a late save still counts.
import { runnerLimits } from '../../core/limits.ts';
import type { RunProgress } from '../../core/runs/state.ts';
import type { RunSettlement, Ticket } from '../protocol.ts';
import type { Database } from '../tables/database.ts';
import { countFirings } from '../tables/descendants.ts';
import { backoffMs, jobAt, lostJobs, RUNS, saveJob } from '../tables/jobs.ts';
import { keepAnswer, runAt, type RunRow, saveSteps, updateRun } from '../tables/runs.ts';
import { settingsOf } from '../tables/settings.ts';
import { wakeWaiters } from './answers.ts';
import { endRun, giveUp } from './run-outcome.ts';
import { applyVerdict } from './verdicts.ts';

/** Gives the run as it now stands; the caller stores its state. */
function takeIn(db: Database, run: RunRow, progress: RunProgress | null, now: number): RunRow {
  if (!progress || progress.state.saves <= run.state.saves) return run;
  const { state, steps, firedLinkIds, answer, verdict } = progress;
  saveSteps(db, run, steps);
  countFirings(db, firedLinkIds, now);
  if (answer) keepAnswer(db, run, answer);
  if (verdict) applyVerdict(db, run, verdict, now);
  if (answer || state.flowEnded) wakeWaiters(db, run.seq);
  return { ...run, state };
}

function leasedRun(db: Database, ticket: Ticket) {
  const job = jobAt(db, ticket);
  const run = job?.token === ticket.token ? runAt(db, ticket) : undefined;
  return job && run && { job, run };
}

/** Saves in mid-run and renews the lease. Null tells the runner to stop. */
export function checkpoint(db: Database, ticket: Ticket, progress: RunProgress, leaseMs: number, now: number) {
  const leased = leasedRun(db, ticket);
  if (!leased) return null;
  const { job, run } = leased;
  const { state } = takeIn(db, run, progress, now);
  if (job.cancelled) {
    endRun(db, run, state, job, now);
    return null;
  }
  updateRun(db, run, { state }, now);
  const expiresAt = now + leaseMs;
  saveJob(db, { ...job, state: 'leased', dueAt: expiresAt, lostLeases: 0, postponements: 0 });
  return { expiresAt, settingsVersion: settingsOf(db).version };
}

export function settleRun(db: Database, { ticket, progress, setback }: RunSettlement, now: number) {
  const leased = leasedRun(db, ticket);
  if (!leased) return;
  const { job } = leased;
  const run = takeIn(db, leased.run, progress, now);
  const { state } = run;
  if (job.cancelled || (state.flowEnded && state.agenda.length === 0)) return endRun(db, run, state, job, now);

  const postponements = setback === null ? 0 : job.postponements + 1;
  if (setback !== null && postponements >= runnerLimits.lostAttempts) return giveUp(db, run, job, setback, now);
  const planned =
    job.nudged || state.agenda.length === 0 ? now : Math.min(...state.agenda.map(({ dueAt = now }) => dueAt));
  const dueAt = setback === null ? Math.max(planned, now) : now + backoffMs(job.postponements);
  updateRun(db, run, { state }, now);
  saveJob(db, { ...job, state: 'waiting', dueAt, postponements, lostLeases: 0, token: undefined });
}

export function expireRunLeases(db: Database, now: number, stoppedAt: number) {
  for (const job of lostJobs(db, RUNS, now, stoppedAt)) {
    const lostLeases = job.lostLeases + 1;
    const run = runAt(db, job);
    if (run && (job.cancelled || lostLeases >= runnerLimits.lostAttempts)) {
      giveUp(db, run, job, 'Postern was interrupted every time that it tried the next step', now);
    } else {
      saveJob(db, {
        ...job,
        state: 'waiting',
        lostLeases,
        dueAt: now + (lostLeases <= 3 ? 0 : backoffMs(lostLeases)),
      });
    }
  }
}
