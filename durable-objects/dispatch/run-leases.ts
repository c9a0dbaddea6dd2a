// When a run's job may start, and what its runner is given.
import { runnerLimits } from '../../core/limits.ts';
import { SECOND_MS } from '../../core/units.ts';
import { type Capacity, LEASE_MARGIN_MS, type RunLease } from '../protocol.ts';
import { readArrival } from '../tables/arrivals.ts';
import type { Database } from '../tables/database.ts';
import { dueJobs, type Job, leasedJobs, RUNS, saveJob } from '../tables/jobs.ts';
import { runAt, type RunRow, stepsLeadingTo } from '../tables/runs.ts';
import { settingsOf } from '../tables/settings.ts';
import { backlogSlots } from './gate.ts';

const runLeaseMs = (db: Database) =>
  Math.max(settingsOf(db).flow?.longestStepMs ?? 0, runnerLimits.firingSeconds * SECOND_MS) + LEASE_MARGIN_MS;

export const runSlots = (db: Database) => Math.max(0, runnerLimits.runsAtOnce - leasedJobs(db, RUNS).size);

export const backlogRunSlots = (db: Database) =>
  Math.max(0, Math.min(runSlots(db), backlogSlots(db, RUNS, runnerLimits.runsAtOnce)));

/** A runner that has less time than the longest step takes still does the steps that fit. */
export function grantRun(db: Database, job: Job, run: RunRow, { withinMs }: Capacity, now: number) {
  const { seq, n, flowKey, state } = run;
  const token = crypto.randomUUID();
  const expiresAt = now + Math.min(runLeaseMs(db), withinMs);
  saveJob(db, { ...job, state: 'leased', leasedAt: now, dueAt: expiresAt, token, nudged: undefined });
  const steps = stepsLeadingTo(
    db,
    run,
    state.agenda.map(({ parent }) => parent),
  );
  const settingsVersion = settingsOf(db).version;
  return { kind: 'run', ticket: { seq, n, token }, settingsVersion, expiresAt, flowKey, state, steps } as const;
}

export function claimRuns(db: Database, capacity: Capacity, now: number): RunLease[] {
  if (runLeaseMs(db) > capacity.withinMs) return [];
  return dueJobs(db, RUNS, now, Math.min(capacity.jobs, backlogRunSlots(db))).map((job) => {
    const run = runAt(db, job);
    const event = readArrival(db, job.seq);
    if (!run || !event) throw new Error('A job has outlived its run.');
    return { ...grantRun(db, job, run, capacity, now), event };
  });
}
