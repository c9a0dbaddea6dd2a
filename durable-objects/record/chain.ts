import { FROM_EVENT, newRunState } from '../../core/runs/state.ts';
import type { Chain } from '../protocol.ts';
import type { Database } from '../tables/database.ts';
import { addJob, type Job, newJob, RUNS } from '../tables/jobs.ts';
import { insertRun, nextNumber } from '../tables/runs.ts';

/** A chain is a run of one step, which hands a destination's reply to the next webhook. */
export function createChain(db: Database, { seq, target, once }: Job, chain: Chain, now: number) {
  if (once === 'test') return;
  const ref = { seq, n: nextNumber(db, seq) };
  const state = newRunState({ kind: 'chain', ...FROM_EVENT, ...chain, destinationId: target }, {});
  insertRun(
    db,
    {
      ...ref,
      trigger: 'chain',
      flowKey: null,
      state,
      bulkId: null,
      status: 'pending',
      createdAt: now,
      finishedAt: null,
    },
    now,
  );
  addJob(db, newJob(ref, RUNS, null, now));
}
