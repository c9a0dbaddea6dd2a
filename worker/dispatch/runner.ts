import { DurableObject } from 'cloudflare:workers';
import { runnerLimits } from '../../core/limits.ts';
import { MINUTE_MS } from '../../core/units.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';
import { runJobs } from './run-jobs.ts';

/** Few enough to stay within one invocation's CPU time and D1 queries. */
const JOBS_PER_ALARM = 120;
/** Cloudflare ends an alarm after 15 minutes. */
const FINISH_WITHIN_MS = 14 * MINUTE_MS;

/**
 * Runs up to six of one ledger's jobs at a time. It is a Durable Object only because each has six connections of its
 * own, and it stores nothing. It works in its alarm, which may outlast the request that started it.
 */
export class Runner extends DurableObject<Env> {
  /** Set while it is busy. If a reset loses it, the ledger asks for another runner. */
  #ledger: string | undefined;

  /** False if it is busy already. */
  async start(ledger: string) {
    if (this.#ledger) return false;
    this.#ledger = ledger;
    await this.ctx.storage.setAlarm(Date.now());
    return true;
  }

  override async alarm() {
    const ledger = this.#ledger;
    if (!ledger) return;
    const { connections } = runnerLimits;
    const finishBy = Date.now() + FINISH_WITHIN_MS;
    const slice = { jobsLeft: JOBS_PER_ALARM, endsAt: finishBy, finishBy };
    try {
      const leases = await askLedger(this.env, ledger, (stub) =>
        stub.claim({ jobs: connections, withinMs: FINISH_WITHIN_MS }),
      );
      await runJobs(this.env, ledger, leases, slice, { connections });
    } catch (error) {
      console.error('A ledger could not be reached; it will ask for a runner again.', error);
    }
    this.#ledger = undefined;
    if (slice.jobsLeft <= 0) await this.start(ledger);
  }
}

/** Starts as many runners as the ledger has due work for. They are numbered, so that the same few are used again. */
export async function startRunners(env: Env, ledger: string) {
  const { wanted = 0, busy = 0 } = (await askLedger(env, ledger, (stub) => stub.runnersWanted())) ?? {};
  let number = busy;
  const startOne = async () => {
    while (!(await env.RUNNER.getByName(`${ledger}/${number++}`).start(ledger)));
  };
  await Promise.all(Array.from({ length: wanted }, startOne));
}
