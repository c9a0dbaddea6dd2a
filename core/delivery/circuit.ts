// One state per destination, from which its health, its circuit and its recovery all follow.
import type { OutagePolicy } from '../api/delivery-policies.ts';
import { deliveryLimits } from '../limits.ts';
import { SECOND_MS } from '../units.ts';

/** Under an ordering key, a late redelivery would arrive after newer events. */
export const mayRedeliver = (destination: Pick<OutagePolicy, 'recovery'> & { orderingKey: string | null }) =>
  destination.recovery.enabled && destination.recovery.redeliver && destination.orderingKey === null;

export const healths = ['healthy', 'degraded', 'down'] as const;
export const circuitStates = ['closed', 'open', 'half_open'] as const;

export interface Outage {
  /** Failed attempts in a row, of any kind. */
  failures: number;
  since: number;
  lastError: string;
  /** Failures in a row of the kinds that count against the circuit. */
  circuitFailures: number;
  openUntil: number | null;
  probeAt: number;
}

export function healthOf(outage: Outage | null, { healthThresholds }: OutagePolicy): (typeof healths)[number] {
  const failures = outage?.failures ?? 0;
  if (failures >= healthThresholds.downAfter) return 'down';
  return failures >= healthThresholds.degradedAfter ? 'degraded' : 'healthy';
}

export function circuitOf(outage: Outage | null, policy: OutagePolicy, now: number): (typeof circuitStates)[number] {
  if (!policy.circuit.enabled || !outage || outage.openUntil === null) return 'closed';
  return now < outage.openUntil ? 'open' : 'half_open';
}

/** What a failed attempt says about the target. Only the last two are strain, which waiting may relieve. */
export type FailureKind =
  /** The target works, and rejects this one event. */
  | 'rejected'
  /** The target answers, but takes no events: a wrong address or credential, for example. */
  | 'refused'
  /** The target asks for no more events. */
  | 'gone'
  /** The target's handler broke, perhaps over this one event. */
  | 'errored'
  /** The target is overloaded or cannot be reached. */
  | 'unavailable';

const strainsTarget = (kind: FailureKind) => kind === 'errored' || kind === 'unavailable';

/** With these answers a working target rejects one event. They are no outage, and recovery does not send it again. */
export const rejectionStatuses: readonly number[] = [400, 409, 413, 422];

/** The target is answering, so the circuit closes. Its health stays as it is until an attempt succeeds. */
export const afterRejection = (outage: Outage): Outage => ({ ...outage, circuitFailures: 0, openUntil: null });

/** Events sent this close together are one burst, in which the bad event may have come last. */
const BURST_MS = 10 * SECOND_MS;

export interface FailedAttempt {
  kind: FailureKind;
  /** When the delivery's first attempt started. */
  firstTriedAt: number;
  /** When its previous attempt failed, or 0. */
  previousAt: number;
  /** When the target last accepted any delivery, or 0. */
  deliveredAt: number;
}

/** Whether a failed retry shows a bad event and not a failing target. If so, health and circuit ignore it. */
export function blamesEvent(attempt: FailedAttempt, outage: Outage | null, policy: OutagePolicy): boolean {
  const { kind, firstTriedAt, previousAt, deliveredAt } = attempt;
  if (previousAt === 0 || kind === 'gone') return false;
  if (previousAt <= deliveredAt) return true;
  if (!outage || outage.openUntil !== null || healthOf(outage, policy) === 'down') return false;
  // An event that failed among good ones counts once in a row of failures, so it takes several to make an outage.
  const amongGoodOnes = deliveredAt >= firstTriedAt - (kind === 'errored' ? BURST_MS : 0);
  return amongGoodOnes && previousAt >= outage.since;
}

/** Each probe with a delivery is a recorded attempt, so these thin out as an outage drags on. */
export function nextProbeAt(since: number, { recovery }: OutagePolicy, now: number): number {
  const stretchedMs = recovery.healthUrl
    ? 0
    : Math.min((now - since) / 10, deliveryLimits.stretchedProbeSeconds * SECOND_MS);
  return Math.ceil(now + Math.max(recovery.intervalSeconds * SECOND_MS, stretchedMs));
}

/** A success needs no function: it ends the outage. */
export function afterFailure(
  outage: Outage | null,
  failure: { kind: FailureKind; error: string },
  policy: OutagePolicy,
  now: number,
): Outage {
  const since = outage?.since ?? now;
  const circuitFailures = strainsTarget(failure.kind) ? (outage?.circuitFailures ?? 0) + 1 : 0;
  const opens = policy.circuit.enabled && circuitFailures >= policy.circuit.failureThreshold;
  // Attempts that were already under way when it opened do not prolong the cooldown.
  const stillOpenUntil = circuitOf(outage, policy, now) === 'open' ? outage?.openUntil : null;
  // An attempt tells as much as a probe with a delivery would, but a health URL keeps its own rhythm.
  const keepsProbe = outage && policy.recovery.healthUrl && healthOf(outage, policy) === 'down';
  return {
    failures: (outage?.failures ?? 0) + 1,
    since,
    lastError: failure.error,
    circuitFailures,
    openUntil: opens ? (stillOpenUntil ?? Math.ceil(now + policy.circuit.cooldownSeconds * SECOND_MS)) : null,
    probeAt: keepsProbe ? outage.probeAt : nextProbeAt(since, policy, now),
  };
}
