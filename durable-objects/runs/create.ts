import type { RunTrigger } from '../../core/api/run.ts';
import type { DeliveryRef } from '../../core/ids.ts';
import { startsRuns } from '../../core/ledger-settings.ts';
import { FROM_EVENT, newRunState, type RunState } from '../../core/runs/state.ts';
import { addJob, type Job, newJob, RUNS } from '../jobs/table.ts';
import type { Capacity, Chain, FirstLease, FlowTrial } from '../protocol.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { grantRun, runSlots } from './leases.ts';
import { insertRun, nextNumber, type RunRow, saveSteps, stepsLeadingTo } from './table.ts';
import { keepFlow } from './versions.ts';

interface Beginning {
  trigger: RunTrigger;
  flowKey: number | null;
  state: RunState;
  bulkId?: string;
}

function addRun(
  store: Store,
  ref: DeliveryRef,
  beginning: Beginning,
  capacity: Capacity | undefined,
  now: number,
): FirstLease[] {
  const { trigger, flowKey, state, bulkId = null } = beginning;
  const run: RunRow = { ...ref, trigger, flowKey, state, bulkId, status: 'pending', createdAt: now, finishedAt: null };
  insertRun(store, run, now);
  const job = newJob(ref, RUNS, null, now);
  if (capacity?.jobs && runSlots(store) > 0) return [grantRun(store, job, run, capacity, now)];
  addJob(store, job);
  return [];
}

export function createRun(
  store: Store,
  ref: DeliveryRef,
  { capacity, ...options }: Pick<Beginning, 'trigger' | 'bulkId'> & { capacity?: Capacity },
  now: number,
): FirstLease[] {
  if (!startsRuns(settingsOf(store))) return [];
  const { flow } = settingsOf(store);
  const hold = flow?.holdsDestinations ? { passed: false } : null;
  const state = newRunState({ kind: 'start', ...FROM_EVENT }, { hold, firesLinks: true });
  return addRun(store, ref, { ...options, flowKey: flow?.version ?? null, state }, capacity, now);
}

/** Copies the steps that led to an earlier step, so that `$()` finds them in the trial too. */
function startFromStep(
  store: Store,
  ref: DeliveryRef,
  { run, step, nodeId }: NonNullable<FlowTrial['from']>,
): RunState {
  const steps = stepsLeadingTo(store, run, [step]);
  saveSteps(store, ref, steps);
  const items = steps.find(({ number, type }) => number === step && type === 'split')?.record;
  const split = items ? { item: 0, items: (JSON.parse(items) as unknown[]).length } : { item: null };
  return newRunState({ kind: 'node', nodeId, parent: step, path: `/${nodeId}`, ...split }, { steps: step });
}

/** A test of the flow alone: it fires no links. */
export function createTrial(store: Store, seq: number, { draft, from }: FlowTrial, capacity: Capacity, now: number) {
  const ref = { seq, n: 1 };
  if (draft) keepFlow(store, -seq, draft);
  const flowKey = draft ? -seq : (settingsOf(store).flow?.version ?? null);
  const state = from ? startFromStep(store, ref, from) : newRunState({ kind: 'start', ...FROM_EVENT }, {});
  return addRun(store, ref, { trigger: 'test', flowKey, state }, capacity, now);
}

/** A chain is a run of one step, which hands a destination's reply to the next webhook. */
export function createChain(store: Store, { seq, target, once }: Job, chain: Chain, now: number) {
  if (once === 'test') return;
  const state = newRunState({ kind: 'chain', ...FROM_EVENT, ...chain, destinationId: target }, {});
  addRun(store, { seq, n: nextNumber(store, seq) }, { trigger: 'chain', flowKey: null, state }, undefined, now);
}
