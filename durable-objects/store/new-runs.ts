import type { RunTrigger } from '../../core/api/run.ts';
import type { DeliveryRef } from '../../core/ids.ts';
import { startsRuns } from '../../core/ledger-settings.ts';
import { FROM_EVENT, newRunState, type RunState } from '../../core/runs/state.ts';
import { grantRun, runSlots } from '../dispatch/run-leases.ts';
import type { Capacity, FirstLease, FlowTrial } from '../protocol.ts';
import type { Database } from '../tables/database.ts';
import { keepFlow } from '../tables/flows.ts';
import { addJob, newJob, RUNS } from '../tables/jobs.ts';
import { insertRun, type RunRow, saveSteps, stepsLeadingTo } from '../tables/runs.ts';
import { settingsOf } from '../tables/settings.ts';

interface Beginning {
  trigger: RunTrigger;
  flowKey: number | null;
  state: RunState;
  bulkId?: string;
}

function addRun(
  db: Database,
  ref: DeliveryRef,
  beginning: Beginning,
  capacity: Capacity | undefined,
  now: number,
): FirstLease[] {
  const { trigger, flowKey, state, bulkId = null } = beginning;
  const run: RunRow = { ...ref, trigger, flowKey, state, bulkId, status: 'pending', createdAt: now, finishedAt: null };
  insertRun(db, run, now);
  const job = newJob(ref, RUNS, null, now);
  if (capacity?.jobs && runSlots(db) > 0) return [grantRun(db, job, run, capacity, now)];
  addJob(db, job);
  return [];
}

export function createRun(
  db: Database,
  ref: DeliveryRef,
  { capacity, ...options }: Pick<Beginning, 'trigger' | 'bulkId'> & { capacity?: Capacity },
  now: number,
): FirstLease[] {
  if (!startsRuns(settingsOf(db))) return [];
  const { flow } = settingsOf(db);
  const hold = flow?.holdsDestinations ? { passed: false } : null;
  const state = newRunState({ kind: 'start', ...FROM_EVENT }, { hold, firesLinks: true });
  return addRun(db, ref, { ...options, flowKey: flow?.version ?? null, state }, capacity, now);
}

/** Copies the steps that led to an earlier step, so that `$()` finds them in the trial too. */
function startFromStep(
  db: Database,
  ref: DeliveryRef,
  { run, step, nodeId }: NonNullable<FlowTrial['from']>,
): RunState {
  const steps = stepsLeadingTo(db, run, [step]);
  saveSteps(db, ref, steps);
  const items = steps.find(({ number, type }) => number === step && type === 'split')?.record;
  const split = items ? { item: 0, items: (JSON.parse(items) as unknown[]).length } : { item: null };
  return newRunState({ kind: 'node', nodeId, parent: step, path: `/${nodeId}`, ...split }, { steps: step });
}

/** A test of the flow alone: it fires no links. */
export function createTrial(db: Database, seq: number, { draft, from }: FlowTrial, capacity: Capacity, now: number) {
  const ref = { seq, n: 1 };
  if (draft) keepFlow(db, -seq, draft);
  const flowKey = draft ? -seq : (settingsOf(db).flow?.version ?? null);
  const state = from ? startFromStep(db, ref, from) : newRunState({ kind: 'start', ...FROM_EVENT }, {});
  return addRun(db, ref, { trigger: 'test', flowKey, state }, capacity, now);
}
