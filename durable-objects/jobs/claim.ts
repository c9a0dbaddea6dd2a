// Hands due jobs to a runner. Each destination is a target, and so are the runs and the alerts.
import { circuitOf } from '../../core/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import type { Capacity, Lease } from '../protocol.ts';
import { backlogRunSlots, claimRuns } from '../runs/leases.ts';
import { settingsOf } from '../settings.ts';
import { note, type Store } from '../store.ts';
import { claimAlerts } from './alerts.ts';
import { gateOf, leaseMs } from './gate.ts';
import { grantWithEvent } from './grant.ts';
import { claimProbe, probeDueAt } from './probes.ts';
import { ALERTS, dueJobs, earliestDue, leastRecentlyTried, NEVER, RUNS } from './table.ts';
import { stateOf } from './target-state.ts';

interface Target {
  id: string;
  /** When a job can next start. Infinity means not before a settle, an expiry or a change of settings. */
  nextStartAt: number;
  freeSlots: number;
  claim(capacity: Capacity): Lease[];
}

function claimDeliveries(store: Store, destination: SealedDestination, capacity: Capacity, now: number): Lease[] {
  if (leaseMs(destination) > capacity.withinMs) return [];
  const probe = () => (gateOf(store, destination, 'probe', now).slots > 0 ? claimProbe(store, destination, now) : []);
  // A backlog must not crowd out the health URL, while a due delivery makes any other probe needless.
  const leases = destination.recovery.healthUrl ? probe() : [];

  const { id } = destination;
  const most = Math.min(capacity.jobs - leases.length, gateOf(store, destination, 'backlog', now).slots);
  const halfOpen = circuitOf(stateOf(store, id).outage, destination, now) === 'half_open';
  const jobs = halfOpen ? leastRecentlyTried(store, id, now, most, now) : dueJobs(store, id, now, most);
  leases.push(...jobs.map((job) => grantWithEvent(store, job, destination, halfOpen, now)));
  return leases.length > 0 ? leases : probe();
}

function destinationTarget(store: Store, destination: SealedDestination, now: number): Target {
  const { id } = destination;
  const [dueAt, probeAt] = [earliestDue(store, id), probeDueAt(store, destination)];
  const gate = dueAt < NEVER ? gateOf(store, destination, 'backlog', now) : { slots: 0, opensAt: Infinity };
  const nextStartAt = Math.min(
    Math.max(dueAt, gate.opensAt),
    probeAt === null ? Infinity : Math.max(probeAt, gateOf(store, destination, 'probe', now).opensAt),
  );
  return {
    id,
    nextStartAt,
    freeSlots: gate.slots,
    claim: (capacity) => claimDeliveries(store, destination, capacity, now),
  };
}

export function targetsOf(store: Store, now: number): Target[] {
  const freeRuns = backlogRunSlots(store);
  return [
    { id: ALERTS, nextStartAt: earliestDue(store, ALERTS), freeSlots: 1, claim: () => claimAlerts(store, now) },
    {
      id: RUNS,
      nextStartAt: freeRuns > 0 ? earliestDue(store, RUNS) : Infinity,
      freeSlots: freeRuns,
      claim: (capacity) => claimRuns(store, capacity, now),
    },
    ...settingsOf(store).destinations.map((destination) => destinationTarget(store, destination, now)),
  ];
}

const lastServedAt = note(() => new Map<string, number>());

/** Shares the runner's capacity between the targets that have due jobs, the one served longest ago first. */
export function claim(store: Store, capacity: Capacity, now: number): Lease[] {
  if (capacity.jobs === 0) return [];
  const served = lastServedAt(store);
  const due = targetsOf(store, now)
    .filter(({ nextStartAt }) => nextStartAt <= now)
    .toSorted((a, b) => (served.get(a.id) ?? 0) - (served.get(b.id) ?? 0));

  const leases: Lease[] = [];
  for (const [index, target] of due.entries()) {
    const jobs = Math.ceil((capacity.jobs - leases.length) / (due.length - index));
    if (jobs <= 0) break;
    served.set(target.id, now);
    leases.push(...target.claim({ ...capacity, jobs }));
  }
  return leases;
}

export const anyJobDue = (store: Store, now: number) =>
  [RUNS, ...settingsOf(store).destinations.map(({ id }) => id)].some((target) => earliestDue(store, target) <= now);
