// Runs leased jobs, in a runner or in the request that accepted their event.
import type { Lease, Settlement } from '../../durable-objects/protocol.ts';
import { attemptDelivery } from '../attempt/attempt.ts';
import { probeHealth } from '../attempt/health-probe.ts';
import type { Env } from '../env.ts';
import { NOT_SETTLED, sendWithNextAccept, takeUnsent } from '../events/unsent-results.ts';
import { askLedger } from '../ledgers.ts';
import type { TimeSlice } from '../runs/context.ts';
import { handOverAlert } from './alert.ts';

async function perform(env: Env, ledger: string, lease: Lease, slice: TimeSlice): Promise<Settlement> {
  switch (lease.kind) {
    case 'run':
      return (await import('../runs/advance.ts')).advanceRun(env, ledger, lease, slice);
    case 'delivery': {
      const { kind, ticket, destinationId, attempt } = lease;
      const result = await attemptDelivery(env, ledger, lease);
      // The next job would meet the same trouble.
      if (result.outcome === 'postponed') slice.endsAt = 0;
      return { kind, ticket, destinationId, attempt, result };
    }
    case 'health':
      return { kind: 'health', destinationId: lease.destinationId, ...(await probeHealth(env, ledger, lease)) };
    case 'alert':
      await handOverAlert(env, ledger, lease);
      return { kind: 'alert', job: lease.job };
  }
}

interface Options {
  /** How many jobs may run at once. By default as many as there are leases. */
  connections?: number;
  /** Nobody waits for the results, so they may travel with the next event. */
  unhurried?: boolean;
}

/**
 * Runs the leases, and the jobs that the ledger hands over as each one is settled, until the time slice ends.
 * Never throws: a job that could not be settled comes due again when its lease expires.
 */
export async function runJobs(env: Env, ledger: string, leases: Lease[], slice: TimeSlice, options: Options = {}) {
  const running = new Set<Promise<void>>();
  let free = options.connections ?? leases.length;

  const take = (jobs: number) => {
    free -= jobs;
    slice.jobsLeft -= jobs;
  };

  async function run(lease: Lease) {
    const settlement = await perform(env, ledger, lease, slice);
    free += 1;
    if (options.unhurried && (await sendWithNextAccept(ledger, settlement))) return;

    const now = Date.now();
    const capacity = {
      jobs: now < slice.endsAt ? Math.max(0, Math.min(free, slice.jobsLeft)) : 0,
      withinMs: slice.finishBy - now,
    };
    // The connections are reserved while the ledger decides, since another job may end meanwhile.
    take(capacity.jobs);
    const others = takeUnsent(ledger);
    const next = await askLedger(env, ledger, (stub) => stub.settle(settlement, capacity, others));
    take(-capacity.jobs);
    start(next);
  }

  function start(jobs: Lease[]) {
    take(jobs.length);
    for (const lease of jobs) running.add(run(lease).catch((error: unknown) => console.error(NOT_SETTLED, error)));
  }

  start(leases);
  // A set's iterator also visits what is added meanwhile.
  for (const job of running) await job;
}
