import type { Cause, DeliveryStatus, Trigger } from '../core/api/delivery.ts';
import type { DeliveryRef } from '../core/ids.ts';
import { type BodyColumns, bodyOf, discardObjects } from './bodies.ts';
import { markChanged } from './changes.ts';
import type { FrozenBody } from './protocol.ts';
import { destinationOf } from './settings.ts';
import type { Store } from './store.ts';

export type DeliveryRow = {
  seq: number;
  n: number;
  destinationId: string;
  trigger: Trigger;
  status: DeliveryStatus;
  cause: Cause | null;
  reason: string | null;
  /** Its ordering key. */
  line: string | null;
  /** Whose body it sends. Null until that is settled, before the first attempt. */
  frozen: 'event' | 'own' | null;
  attempts: number;
  lastStatusCode: number | null;
  /** Auto-recovery has redelivered it, or has no need to. */
  recovered: number;
  /** The bulk job that last touched it, so that a repeated page does not do so twice. */
  bulkId: string | null;
  createdAt: number;
  triedAt: number | null;
  finishedAt: number | null;
};

/** All but the first attempt, which may be large. */
export const DELIVERY_COLUMNS = `seq, n, destinationId, trigger, status, cause, reason, line, frozen, attempts,
  lastStatusCode, recovered, bulkId, createdAt, triedAt, finishedAt`;

/** A destination's dead letters, for after `FROM`. The binding is its id. */
export const DEAD_LETTERS = "deliveries WHERE status = 'failed' AND destinationId = ? AND cause != 'test'";

export type DeliveryChanges = Partial<DeliveryRow & { firstAttempt: string }>;

export const deliveryAt = (store: Store, { seq, n }: DeliveryRef) =>
  store.first<DeliveryRow>(`SELECT ${DELIVERY_COLUMNS} FROM deliveries WHERE seq = ? AND n = ?`, seq, n);

export const deliveriesOf = (store: Store, seq: number) =>
  store.all<DeliveryRow>(`SELECT ${DELIVERY_COLUMNS} FROM deliveries WHERE seq = ? ORDER BY n`, seq);

export const deletedDestinationName = (store: Store, id: string) =>
  store.first<{ name: string }>('SELECT name FROM deleted_destinations WHERE id = ?', id)?.name ?? null;

/** Up to 0.2.0, deleting a destination emptied its deliveries. Such rows only keep their ids from being used again. */
export const isVisible = (store: Store, { destinationId }: DeliveryRow) =>
  destinationOf(store, destinationId) !== undefined || deletedDestinationName(store, destinationId) !== null;

export function updateDelivery(store: Store, { seq, n }: DeliveryRef, changes: DeliveryChanges, now: number) {
  store.update('deliveries', { seq, n }, changes);
  markChanged(store, seq, now);
}

export function frozenBodyOf(store: Store, { seq, n }: DeliveryRef): FrozenBody | undefined {
  type Row = BodyColumns & Omit<FrozenBody, 'body'>;
  const row = store.first<Row>('SELECT * FROM frozen_bodies WHERE seq = ? AND n = ?', seq, n);
  const body = row && bodyOf(row);
  return body ? { body, contentType: row.contentType, format: row.format } : undefined;
}

export function deleteDelivery(store: Store, { seq, n }: DeliveryRef) {
  discardObjects(store, store.all('DELETE FROM frozen_bodies WHERE seq = ? AND n = ? RETURNING objectKey', seq, n));
  store.run('DELETE FROM attempts WHERE seq = ? AND n = ?', seq, n);
  store.run('DELETE FROM deliveries WHERE seq = ? AND n = ?', seq, n);
}
