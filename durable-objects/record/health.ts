// Feeds what attempts and probes show into a destination's state, and acts on its turning points.
import {
  afterFailure,
  afterRejection,
  blamesEvent,
  type FailedAttempt,
  healthOf,
  mayRedeliver,
} from '../../core/delivery/circuit.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { seqsBelow } from '../tables/arrivals.ts';
import { inMemory, type Database } from '../tables/database.ts';
import { deliveriesBetween } from '../tables/deliveries.ts';
import { changeState, stateOf } from '../tables/destination-state.ts';
import { bringForward, NEVER } from '../tables/jobs.ts';
import { raiseAlert } from './alerts.ts';

export const GONE_REASON = 'The target answered 410 Gone. Set paused to false to resume.';

/** Each destination's last success since the ledger woke. */
export const deliveredAt = inMemory(() => new Map<string, number>());

const RECENT_EVENTS = 20;

/** After a hibernation, the latest events tell. */
function recentlyDeliveredAt(db: Database, id: string) {
  const seqs = seqsBelow(db, NEVER, RECENT_EVENTS);
  const deliveries = [...deliveriesBetween(db, seqs.at(-1) ?? 0, seqs[0] ?? 0).values()].flat();
  const delivered = deliveries.filter(({ destinationId, status }) => destinationId === id && status === 'delivered');
  return Math.max(0, ...delivered.map(({ finishedAt }) => finishedAt ?? 0));
}

function lastDeliveredAt(db: Database, id: string) {
  const known = deliveredAt(db).get(id) ?? recentlyDeliveredAt(db, id);
  deliveredAt(db).set(id, known);
  return Math.max(known, stateOf(db, id).deliveredAt ?? 0);
}

export function noteSuccess(db: Database, destination: SealedDestination, now: number) {
  const { id } = destination;
  const { outage, redelivering } = stateOf(db, id);
  if (!outage) return;
  changeState(db, id, { outage: null, deliveredAt: lastDeliveredAt(db, id) });
  if (healthOf(outage, destination) !== 'down') return;

  const detail = `It answers again, after ${outage.failures} failed attempts.`;
  raiseAlert(db, 'destination.recovered', destination, detail, now);
  if (!destination.recovery.enabled) return;
  // Waits that grew long during the outage no longer serve anyone.
  bringForward(db, id, now);
  if (mayRedeliver(destination)) {
    changeState(db, id, { redelivering: { from: redelivering?.from ?? outage.since, to: now } });
  }
}

export function noteFailure(
  db: Database,
  destination: SealedDestination,
  failure: Omit<FailedAttempt, 'deliveredAt'> & { error: string },
  now: number,
) {
  const before = stateOf(db, destination.id);
  if (failure.kind === 'rejected') {
    if (before.outage) changeState(db, destination.id, { outage: afterRejection(before.outage) });
    return;
  }
  const lastAt = lastDeliveredAt(db, destination.id);
  if (blamesEvent({ ...failure, deliveredAt: lastAt }, before.outage, destination)) return;

  const outage = afterFailure(before.outage, failure, destination, now);
  const gone = before.gone || failure.kind === 'gone';
  changeState(db, destination.id, { outage, gone, deliveredAt: lastAt });
  if (gone && !before.gone) raiseAlert(db, 'destination.paused', destination, GONE_REASON, now);
  if (healthOf(outage, destination) === 'down' && healthOf(before.outage, destination) !== 'down') {
    const detail = `${outage.failures} attempts in a row failed. The last: ${failure.error}`;
    raiseAlert(db, 'destination.down', destination, detail, now);
  }
}

/** Someone has reason to think the target is back, so an open circuit goes half open and a probe is due. */
export function tryAgainNow(db: Database, destinationId: string, now: number) {
  const { outage } = stateOf(db, destinationId);
  if (!outage) return;
  const openUntil = outage.openUntil === null ? null : Math.min(outage.openUntil, now);
  changeState(db, destinationId, { outage: { ...outage, openUntil, probeAt: now } });
}

/** Health stays as it is until an attempt succeeds, so that recovery still knows what the outage took. */
export function resetCircuit(db: Database, destinationId: string, now: number) {
  const { outage } = stateOf(db, destinationId);
  if (!outage) return;
  changeState(db, destinationId, { outage: { ...outage, circuitFailures: 0, openUntil: null, probeAt: now } });
}

export function resume(db: Database, destinationId: string, now: number) {
  if (!stateOf(db, destinationId).gone) return;
  changeState(db, destinationId, { gone: false });
  tryAgainNow(db, destinationId, now);
}
