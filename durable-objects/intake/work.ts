import type { Route } from '../../core/routing.ts';
import { addDeliveries } from '../deliveries.ts';
import { planDeliveries } from '../jobs/create.ts';
import type { AcceptOptions, FirstLease } from '../protocol.ts';
import { createRun } from '../runs/create.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';

interface Options extends Partial<Pick<AcceptOptions, 'capacity' | 'once'>> {
  trigger: 'initial' | 'test' | 'replay';
  /** The number of the first thing made. */
  firstNumber: number;
  runsFlow: boolean;
  bulkId?: string;
}

/** The two things that an event does: it goes to the destinations, and it runs the flow. The caller stores the deliveries. */
export function planWork(store: Store, seq: number, routes: readonly Route[], options: Options, now: number) {
  const { trigger, firstNumber, runsFlow, capacity, bulkId } = options;
  const ref = { seq, n: firstNumber + routes.length };
  const runLeases = runsFlow ? createRun(store, ref, { trigger, capacity, bulkId }, now) : [];
  const held = runsFlow && settingsOf(store).flow?.holdsDestinations;
  const rest = capacity && { ...capacity, jobs: capacity.jobs - runLeases.length };
  const { deliveries, leases } = planDeliveries(store, seq, routes, { ...options, held, capacity: rest }, now);
  return { deliveries, leases: [...leases, ...runLeases] satisfies FirstLease[] };
}

/** For an event that is stored already. */
export function addWork(
  store: Store,
  seq: number,
  routes: readonly Route[],
  options: Omit<Options, 'capacity'>,
  now: number,
) {
  const { deliveries } = planWork(store, seq, routes, options, now);
  addDeliveries(store, deliveries, now);
  return deliveries;
}
