// When a run's job may start, and what its runner is given.
import { runnerLimits } from '../../core/limits.ts';
import { SECOND_MS } from '../../core/units.ts';
import { readArrival } from '../arrivals.ts';
import { backlogSlots } from '../jobs/gate.ts';
import { dueJobs, type Job, leasedJobs, RUNS, saveJob } from '../jobs/table.ts';
import { type Capacity, LEASE_MARGIN_MS, type RunLease } from '../protocol.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { runAt, type RunRow, stepsLeadingTo } from './table.ts';

const runLeaseMs = (store: Store) =>
  Math.max(settingsOf(store).flow?.longestStepMs ?? 0, runnerLimits.firingSeconds * SECOND_MS) + LEASE_MARGIN_MS;

export const runSlots = (store: Store) => Math.max(0, runnerLimits.runsAtOnce - leasedJobs(store, RUNS).size);

export const backlogRunSlots = (store: Store) =>
  Math.max(0, Math.min(runSlots(store), backlogSlots(store, RUNS, runnerLimits.runsAtOnce)));

/** A runner that has less time than the longest step takes still does the steps that fit. */
export function grantRun(store: Store, job: Job, run: RunRow, { withinMs }: Capacity, now: number) {
  const { seq, n, flowKey, state } = run;
  const token = crypto.randomUUID();
  const expiresAt = now + Math.min(runLeaseMs(store), withinMs);
  saveJob(store, { ...job, state: 'leased', leasedAt: now, dueAt: expiresAt, token, nudged: undefined });
  const steps = stepsLeadingTo(
    store,
    run,
    state.agenda.map(({ parent }) => parent),
  );
  const settingsVersion = settingsOf(store).version;
  return { kind: 'run', ticket: { seq, n, token }, settingsVersion, expiresAt, flowKey, state, steps } as const;
}

export function claimRuns(store: Store, capacity: Capacity, now: number): RunLease[] {
  if (runLeaseMs(store) > capacity.withinMs) return [];
  return dueJobs(store, RUNS, now, Math.min(capacity.jobs, backlogRunSlots(store))).map((job) => {
    const run = runAt(store, job);
    const event = readArrival(store, job.seq);
    if (!run || !event) throw new Error('A job has outlived its run.');
    return { ...grantRun(store, job, run, capacity, now), event };
  });
}
