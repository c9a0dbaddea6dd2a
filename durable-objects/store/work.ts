import type { Route } from '../../core/ingress/routing.ts';
import type { AcceptOptions, FirstLease } from '../protocol.ts';
import type { Database } from '../tables/database.ts';
import { addDeliveries } from '../tables/deliveries.ts';
import { settingsOf } from '../tables/settings.ts';
import { planDeliveries } from './new-deliveries.ts';
import { createRun } from './new-runs.ts';

interface Options extends Partial<Pick<AcceptOptions, 'capacity' | 'once'>> {
  trigger: 'initial' | 'test' | 'replay';
  /** The number of the first thing made. */
  firstNumber: number;
  runsFlow: boolean;
  bulkId?: string;
}

/** The two things that an event does: it goes to the destinations, and it runs the flow. The caller stores the deliveries. */
export function planWork(db: Database, seq: number, routes: readonly Route[], options: Options, now: number) {
  const { trigger, firstNumber, runsFlow, capacity, bulkId } = options;
  const ref = { seq, n: firstNumber + routes.length };
  const runLeases = runsFlow ? createRun(db, ref, { trigger, capacity, bulkId }, now) : [];
  const awaitsValidator = runsFlow && settingsOf(db).flow?.holdsDestinations;
  const rest = capacity && { ...capacity, jobs: capacity.jobs - runLeases.length };
  const { deliveries, leases } = planDeliveries(db, seq, routes, { ...options, awaitsValidator, capacity: rest }, now);
  return { deliveries, leases: [...leases, ...runLeases] satisfies FirstLease[] };
}

/** For an event that is stored already. */
export function addWork(
  db: Database,
  seq: number,
  routes: readonly Route[],
  options: Omit<Options, 'capacity'>,
  now: number,
) {
  const { deliveries } = planWork(db, seq, routes, options, now);
  addDeliveries(db, deliveries, now);
  return deliveries;
}
