// Once a send has its event, the delivery of that is its progress.
import { isoTime } from '../../core/api/common.ts';
import type { Delivery, DeliveryStatus } from '../../core/api/delivery.ts';
import { isUnfinished, type RowSend, type SendStatus } from '../../core/api/row-send.ts';
import { eventIdOf } from '../../core/ids.ts';
import type { RowSendRow } from '../../core/tables/rows.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';
import { moveSend } from './job.ts';

const STATUSES: Record<DeliveryStatus, SendStatus> = {
  pending: 'sending',
  delivered: 'delivered',
  failed: 'failed',
  skipped: 'failed',
  cancelled: 'cancelled',
};

/** A send's event has one delivery. */
export const deliveryOfSend = (seq: number) => ({ seq, n: 1 });

function outcomeOf(send: RowSendRow, delivery: Delivery | undefined) {
  if (delivery) {
    const updatedAt = delivery.finishedAt ? Date.parse(delivery.finishedAt) : Date.now();
    return { status: STATUSES[delivery.status], reason: delivery.reason, updatedAt };
  }
  const isOrphan = send.status === 'sending' && send.eventSeq !== null;
  const reason = 'its destination or its event was deleted before the outcome was recorded';
  return isOrphan ? ({ status: 'cancelled', reason, updatedAt: Date.now() } as const) : undefined;
}

/** Also notes a new outcome in the send's row, where it outlasts the delivery. */
export async function progressOf(env: Env, ledger: string, stored: RowSendRow): Promise<RowSend> {
  const { id, viewId, destinationId, test, rowCount, sizeBytes, missingCount, missingKeys, createdBy, eventSeq } =
    stored;
  const delivery =
    eventSeq === null ? undefined : await askLedger(env, ledger, (stub) => stub.delivery(deliveryOfSend(eventSeq)));
  const outcome = outcomeOf(stored, delivery);
  if (outcome && outcome.status !== stored.status) await moveSend(env, id, stored.status, outcome);

  const { status, reason, updatedAt } = outcome ?? stored;
  const last = delivery?.attempts.at(-1);
  return {
    id,
    viewId,
    destinationId,
    status,
    reason,
    cancelling: delivery?.cancelling ?? false,
    resendable: delivery ? !isUnfinished(status) : status === 'failed' && stored.order !== null,
    test,
    rowCount,
    sizeBytes,
    missingCount,
    missingKeys,
    statusCode: last?.statusCode ?? null,
    responseBody: last?.responseBody ?? null,
    attempts: delivery?.attempts ?? [],
    nextAttemptAt: delivery?.nextAttemptAt ?? null,
    eventId: eventSeq === null ? null : eventIdOf(ledger, eventSeq),
    deliveryId: delivery?.id ?? null,
    createdBy,
    createdAt: isoTime(stored.createdAt),
    finishedAt: isUnfinished(status) ? null : isoTime(updatedAt),
  };
}
