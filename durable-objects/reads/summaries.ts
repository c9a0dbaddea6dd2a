// An event as lists show it, whether read from its ledger or from the log.
import { isoTime, isoTimeOrNull } from '../../core/api/common.ts';
import { eventStatusOf, type EventStatus } from '../../core/api/event.ts';
import { deliveryIdOf, eventIdOf, timeOfStamp } from '../../core/ids.ts';
import type { LoggedDelivery, LoggedEvent } from '../../core/tables/log.ts';
import type { ArrivalSummary } from '../arrivals.ts';
import { deliveriesOf, type DeliveryRow } from '../deliveries.ts';
import { destinationOf, settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';

/** A deleted destination's deliveries are out of sight while they wait to be purged. */
export const visibleDeliveries = (store: Store, seq: number) =>
  deliveriesOf(store, seq).filter(({ destinationId }) => destinationOf(store, destinationId));

export function summariseDelivery(ledger: string, row: DeliveryRow): LoggedDelivery {
  const { destinationId, status, cause, reason, trigger, lastStatusCode } = row;
  return {
    id: deliveryIdOf(ledger, row),
    destinationId,
    status,
    cause,
    reason,
    trigger,
    attemptCount: row.attempts,
    lastStatusCode,
    createdAt: isoTime(row.createdAt),
    finishedAt: isoTimeOrNull(row.finishedAt),
  };
}

/** When the last thing happened to it, or null while a delivery is pending. */
export const endOf = ({ seq, releasedAt }: ArrivalSummary, deliveries: readonly DeliveryRow[]) =>
  deliveries.some(({ finishedAt }) => finishedAt === null)
    ? null
    : deliveries.reduce((end, { finishedAt }) => Math.max(end, finishedAt ?? 0), releasedAt ?? timeOfStamp(seq));

function reasonFor(status: EventStatus, deliveries: readonly DeliveryRow[]): string | null {
  const telling = status === 'filtered' ? deliveries : deliveries.filter((each) => each.status === 'failed');
  const reasons = new Set(telling.flatMap(({ reason }) => reason ?? []));
  return [...reasons].slice(0, 3).join('; ') || null;
}

export function summariseEvent(
  store: Store,
  arrival: ArrivalSummary,
  deliveries: readonly DeliveryRow[],
): Omit<LoggedEvent, 'stamp' | 'deliveries'> {
  const { ledger, webhookId, workspace } = settingsOf(store);
  const { seq, source, type, severity, category, senderId, contentType } = arrival;
  const unverified = arrival.budget === 'signature';
  const status = unverified ? 'signature_invalid' : eventStatusOf(deliveries);
  return {
    id: eventIdOf(ledger, seq),
    webhookId,
    workspaceId: workspace.id,
    status,
    reason: unverified ? arrival.reason : reasonFor(status, deliveries),
    source,
    type,
    severity,
    category,
    senderId,
    contentType,
    sizeBytes: arrival.size ?? 0,
    receivedAt: timeOfStamp(seq),
    endedAt: endOf(arrival, deliveries),
    expired: arrival.expired === 1,
    troubled: unverified || status === 'failed' || status === 'pending',
  };
}
