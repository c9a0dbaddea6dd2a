// A delivery as its event's row in the log lists it. SQLite gives a row of over 1,000 bytes a whole further page, so
// this is a list of values and not an object.
import type { Cause, DeliveryStatus, DeliverySummary, Trigger } from '../api/delivery.ts';
import { isoTime, isoTimeOrNull } from '../time.ts';

export type LoggedDelivery = [
  /** What its id adds to its event's. */
  idSuffix: string,
  destinationId: string,
  status: DeliveryStatus,
  cause: Cause | null,
  reason: string | null,
  trigger: Trigger,
  attemptCount: number,
  lastStatusCode: number | null,
  createdAt: number,
  lastAttemptAt: number | null,
  finishedAt: number | null,
];

/** The places of the values that queries read. */
export const loggedDeliveryPlaces = {
  idSuffix: 0,
  destinationId: 1,
  status: 2,
  cause: 3,
  reason: 4,
  trigger: 5,
  attemptCount: 6,
  lastStatusCode: 7,
  createdAt: 8,
  lastAttemptAt: 9,
  finishedAt: 10,
};

export function viewLoggedDelivery(
  event: Pick<DeliverySummary, 'eventId' | 'webhookId' | 'eventType'>,
  logged: LoggedDelivery,
): DeliverySummary {
  const [idSuffix, destinationId, status, cause, reason, trigger, attemptCount, lastStatusCode, ...times] = logged;
  const [createdAt, lastAttemptAt, finishedAt] = times;
  return {
    id: event.eventId.replace('evt_', 'dlv_') + idSuffix,
    ...event,
    destinationId,
    status,
    cause,
    reason,
    trigger,
    attemptCount,
    lastStatusCode,
    createdAt: isoTime(createdAt),
    lastAttemptAt: isoTimeOrNull(lastAttemptAt),
    finishedAt: isoTimeOrNull(finishedAt),
  };
}
