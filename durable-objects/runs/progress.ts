// Takes in what a runner has done. Its token outlasts an expired lease until the next one, so a late save still counts.
import { runnerLimits } from '../../core/limits.ts';
import type { RunProgress } from '../../core/runs/state.ts';
import { backoffMs, jobAt, lostJobs, RUNS, saveJob } from '../jobs/table.ts';
import type { RunSettlement, Ticket } from '../protocol.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { keepAnswer, wakeWaiters } from './answers.ts';
import { countFirings } from './descendants.ts';
import { applyVerdict } from './holds.ts';
import { endRun, giveUp } from './outcome.ts';
import { runAt, type RunRow, saveSteps, updateRun } from './table.ts';

/** Gives the run as it now stands; the caller stores its state. */
function takeIn(store: Store, run: RunRow, progress: RunProgress | null, now: number): RunRow {
  if (!progress || progress.state.saves <= run.state.saves) return run;
  const { state, steps, firedLinkIds, answer, verdict } = progress;
  saveSteps(store, run, steps);
  countFirings(store, firedLinkIds, now);
  if (answer) keepAnswer(store, run, answer);
  if (verdict) applyVerdict(store, run, verdict, now);
  if (answer || state.flowEnded) wakeWaiters(store, run.seq);
  return { ...run, state };
}

function heldBy(store: Store, ticket: Ticket) {
  const job = jobAt(store, ticket);
  const run = job?.token === ticket.token ? runAt(store, ticket) : undefined;
  return job && run && { job, run };
}

/** Saves in mid-run and renews the lease. Null tells the runner to stop. */
export function checkpoint(store: Store, ticket: Ticket, progress: RunProgress, leaseMs: number, now: number) {
  const held = heldBy(store, ticket);
  if (!held) return null;
  const { job, run } = held;
  const { state } = takeIn(store, run, progress, now);
  if (job.cancelled) {
    endRun(store, run, state, job, now);
    return null;
  }
  updateRun(store, run, { state }, now);
  const expiresAt = now + leaseMs;
  saveJob(store, { ...job, state: 'leased', dueAt: expiresAt, lostLeases: 0, postponements: 0 });
  return { expiresAt, settingsVersion: settingsOf(store).version };
}

export function settleRun(store: Store, { ticket, progress, setback }: RunSettlement, now: number) {
  const held = heldBy(store, ticket);
  if (!held) return;
  const { job } = held;
  const run = takeIn(store, held.run, progress, now);
  const { state } = run;
  if (job.cancelled || (state.flowEnded && state.agenda.length === 0)) return endRun(store, run, state, job, now);

  const postponements = setback === null ? 0 : job.postponements + 1;
  if (setback !== null && postponements >= runnerLimits.lostAttempts) return giveUp(store, run, job, setback, now);
  const planned =
    job.nudged || state.agenda.length === 0 ? now : Math.min(...state.agenda.map(({ dueAt = now }) => dueAt));
  const dueAt = setback === null ? Math.max(planned, now) : now + backoffMs(job.postponements);
  updateRun(store, run, { state }, now);
  saveJob(store, { ...job, state: 'waiting', dueAt, postponements, lostLeases: 0, token: undefined });
}

export function expireRunLeases(store: Store, now: number, stoppedAt: number) {
  for (const job of lostJobs(store, RUNS, now, stoppedAt)) {
    const lostLeases = job.lostLeases + 1;
    const run = runAt(store, job);
    if (run && (job.cancelled || lostLeases >= runnerLimits.lostAttempts)) {
      giveUp(store, run, job, 'Postern was interrupted every time that it tried the next step', now);
    } else {
      saveJob(store, {
        ...job,
        state: 'waiting',
        lostLeases,
        dueAt: now + (lostLeases <= 3 ? 0 : backoffMs(lostLeases)),
      });
    }
  }
}
