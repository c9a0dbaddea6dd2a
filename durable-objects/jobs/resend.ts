// What people, bulk jobs and auto-recovery do to deliveries that already exist.
import type { DeliveryStatus } from '../../core/api/delivery.ts';
import type { DeliveryRef } from '../../core/ids.ts';
import type { Route } from '../../core/routing.ts';
import { summaryOf } from '../arrivals.ts';
import {
  deliveriesOf,
  deliveryAt,
  type DeliveryRow,
  excludeFromRecovery,
  isVisible,
  updateDelivery,
} from '../deliveries.ts';
import { addWork } from '../intake/work.ts';
import { nextNumber, runsOf } from '../runs/table.ts';
import { destinationOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { tryAgainNow } from './health.ts';
import { finish } from './outcome.ts';
import { addJob, jobAt, newJob, saveJob } from './table.ts';

export type Unchanged =
  | 'not_found'
  | 'expired'
  | 'unverified'
  | 'destination_disabled'
  | 'destination_deleted'
  | 'ended';

export function replay(
  store: Store,
  seq: number,
  routes: readonly Route[],
  { runFlow, bulkId }: { runFlow: boolean; bulkId?: string },
  now: number,
): DeliveryRow[] | Unchanged {
  const event = summaryOf(store, seq);
  if (!event?.isEvent || event.expired) return 'not_found';
  if (event.budget) return 'unverified';
  if (bulkId && [...deliveriesOf(store, seq), ...runsOf(store, seq)].some((each) => each.bulkId === bulkId)) return [];

  // The replay takes the place of what failed, so auto-recovery must not send that as well.
  for (const { destinationId, stopped } of routes) if (!stopped) excludeFromRecovery(store, seq, destinationId);
  if (runFlow) store.run('DELETE FROM descendants WHERE seq = ?', seq);
  const options = { trigger: 'replay', firstNumber: nextNumber(store, seq), runsFlow: runFlow, bulkId } as const;
  return addWork(store, seq, routes, options, now);
}

/** Gives a delivery a fresh run of attempts under its own id. One that is still pending is brought forward. */
export function reopen(store: Store, delivery: DeliveryRow, changes: Partial<DeliveryRow>, now: number) {
  const pending = jobAt(store, delivery);
  if (!pending) {
    const job = newJob(delivery, delivery.destinationId, delivery.line, now);
    const counted = delivery.status === 'delivered';
    addJob(store, { ...job, trigger: 'redeliver', firstNumber: delivery.attempts + 1, counted });
  } else if (pending.state === 'waiting') {
    const dueAt = Math.max(Math.min(pending.dueAt, now), pending.notBefore);
    saveJob(store, { ...pending, trigger: 'redeliver', dueAt });
  } else {
    saveJob(store, { ...pending, once: undefined, cancelled: undefined });
  }
  const reason = pending ? delivery.reason : null;
  updateDelivery(store, delivery, { ...changes, status: 'pending', cause: null, reason, finishedAt: null }, now);
}

function redeliver(store: Store, ref: DeliveryRef, bulkId: string | null, now: number): DeliveryRow | Unchanged {
  const delivery = deliveryAt(store, ref);
  if (!delivery || !isVisible(store, delivery)) return 'not_found';
  const destination = destinationOf(store, delivery.destinationId);
  if (!destination) return 'destination_deleted';
  if (!destination.enabled) return 'destination_disabled';
  if (delivery.frozen !== 'own' && summaryOf(store, ref.seq)?.expired) return 'expired';
  reopen(store, delivery, { recovered: 0, bulkId: bulkId ?? delivery.bulkId }, now);
  return delivery;
}

/** Stops a pending delivery, or takes a failed one off the dead-letter list. */
function cancel(store: Store, ref: DeliveryRef, bulkId: string | null, now: number): DeliveryRow | Unchanged {
  const delivery = deliveryAt(store, ref);
  if (!delivery || !isVisible(store, delivery)) return 'not_found';
  if (delivery.status === 'delivered' || delivery.status === 'skipped') return 'ended';
  const job = jobAt(store, ref);
  const changes = {
    status: 'cancelled',
    cause: null,
    reason: delivery.reason,
    bulkId: bulkId ?? delivery.bulkId,
  } as const;
  if (job?.state === 'leased') saveJob(store, { ...job, cancelled: true });
  else if (job) finish(store, job, changes, now);
  else updateDelivery(store, ref, { ...changes, finishedAt: delivery.finishedAt ?? now }, now);
  return delivery;
}

export const deliveryActions = { redeliver, cancel };

/** Passes over deliveries whose status has moved on since the log listed them. Gives what became of each. */
export function applyToMany(
  store: Store,
  action: keyof typeof deliveryActions,
  refs: readonly DeliveryRef[],
  statuses: readonly DeliveryStatus[],
  bulkId: string,
  now: number,
): ('applied' | 'changed' | Exclude<Unchanged, 'ended'>)[] {
  return refs.map((ref) => {
    const delivery = deliveryAt(store, ref);
    if (delivery?.bulkId === bulkId) return 'applied';
    if (!delivery) return 'not_found';
    if (!statuses.includes(delivery.status)) return 'changed';
    if (action === 'redeliver') tryAgainNow(store, delivery.destinationId, now);
    const result = deliveryActions[action](store, ref, bulkId, now);
    if (result === 'ended') return 'changed';
    return typeof result === 'string' ? result : 'applied';
  });
}
