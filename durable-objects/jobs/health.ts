// Feeds what attempts and probes show into a destination's state, and acts on its turning points.
import {
  afterFailure,
  afterRejection,
  blamesEvent,
  type FailedAttempt,
  healthOf,
  isRejection,
  mayRedeliver,
} from '../../core/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { seqsBelow } from '../arrivals.ts';
import { deliveriesBetween } from '../deliveries.ts';
import { note, type Store } from '../store.ts';
import { raiseAlert } from './alerts.ts';
import { bringForward, NEVER } from './table.ts';
import { changeState, stateOf } from './target-state.ts';

export const GONE_REASON = 'The target answered 410 Gone. Set paused to false to resume.';

/** Each destination's last success since the ledger woke. */
export const deliveredAt = note(() => new Map<string, number>());

const RECENT_EVENTS = 20;

/** After a hibernation, the latest events tell. */
function recentlyDeliveredAt(store: Store, id: string) {
  const seqs = seqsBelow(store, NEVER, RECENT_EVENTS);
  const deliveries = [...deliveriesBetween(store, seqs.at(-1) ?? 0, seqs[0] ?? 0).values()].flat();
  const delivered = deliveries.filter(({ destinationId, status }) => destinationId === id && status === 'delivered');
  return Math.max(0, ...delivered.map(({ finishedAt }) => finishedAt ?? 0));
}

function lastDeliveredAt(store: Store, id: string) {
  const known = deliveredAt(store).get(id) ?? recentlyDeliveredAt(store, id);
  deliveredAt(store).set(id, known);
  return Math.max(known, stateOf(store, id).deliveredAt ?? 0);
}

export function noteSuccess(store: Store, destination: SealedDestination, now: number) {
  const { id } = destination;
  const { outage, redelivering } = stateOf(store, id);
  if (!outage) return;
  changeState(store, id, { outage: null, deliveredAt: lastDeliveredAt(store, id) });
  if (healthOf(outage, destination) !== 'down') return;

  const detail = `It answers again, after ${outage.failures} failed attempts.`;
  raiseAlert(store, 'destination.recovered', destination, detail, now);
  if (!destination.recovery.enabled) return;
  // Waits that grew long during the outage no longer serve anyone.
  bringForward(store, id, now);
  if (mayRedeliver(destination)) {
    changeState(store, id, { redelivering: { from: redelivering?.from ?? outage.since, to: now } });
  }
}

export function noteFailure(
  store: Store,
  destination: SealedDestination,
  failure: Omit<FailedAttempt, 'deliveredAt'> & { error: string },
  now: number,
) {
  const before = stateOf(store, destination.id);
  if (isRejection(failure.status)) {
    if (before.outage) changeState(store, destination.id, { outage: afterRejection(before.outage) });
    return;
  }
  const lastAt = lastDeliveredAt(store, destination.id);
  if (blamesEvent({ ...failure, deliveredAt: lastAt }, before.outage, destination)) return;

  const outage = afterFailure(before.outage, failure, destination, now);
  const gone = before.gone || failure.status === 410;
  changeState(store, destination.id, { outage, gone, deliveredAt: lastAt });
  if (gone && !before.gone) raiseAlert(store, 'destination.paused', destination, GONE_REASON, now);
  if (healthOf(outage, destination) === 'down' && healthOf(before.outage, destination) !== 'down') {
    const detail = `${outage.failures} attempts in a row failed. The last: ${failure.error}`;
    raiseAlert(store, 'destination.down', destination, detail, now);
  }
}

/** Someone has reason to think the target is back, so an open circuit goes half open and a probe is due. */
export function tryAgainNow(store: Store, destinationId: string, now: number) {
  const { outage } = stateOf(store, destinationId);
  if (!outage) return;
  const openUntil = outage.openUntil === null ? null : Math.min(outage.openUntil, now);
  changeState(store, destinationId, { outage: { ...outage, openUntil, probeAt: now } });
}

/** Health stays as it is until an attempt succeeds, so that recovery still knows what the outage took. */
export function resetCircuit(store: Store, destinationId: string, now: number) {
  const { outage } = stateOf(store, destinationId);
  if (!outage) return;
  changeState(store, destinationId, { outage: { ...outage, circuitFailures: 0, openUntil: null, probeAt: now } });
}

export function resume(store: Store, destinationId: string, now: number) {
  if (!stateOf(store, destinationId).gone) return;
  changeState(store, destinationId, { gone: false });
  tryAgainNow(store, destinationId, now);
}
