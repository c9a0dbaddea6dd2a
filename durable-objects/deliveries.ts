import { isoTime } from '../core/api/common.ts';
import type { Attempt, Cause, DeliveryStatus, Trigger, Try } from '../core/api/delivery.ts';
import type { DeliveryRef } from '../core/ids.ts';
import { type BodyColumns, bodyOf, discardObjects } from './bodies.ts';
import { markChanged } from './changes.ts';
import type { AttemptStart, FrozenBody } from './protocol.ts';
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

export const deliveryAt = (store: Store, { seq, n }: DeliveryRef) =>
  store.first<DeliveryRow>('SELECT * FROM deliveries WHERE seq = ? AND n = ?', seq, n);

export const deliveriesOf = (store: Store, seq: number) =>
  store.all<DeliveryRow>('SELECT * FROM deliveries WHERE seq = ? ORDER BY n', seq);

export function updateDelivery(store: Store, { seq, n }: DeliveryRef, changes: Partial<DeliveryRow>, now: number) {
  store.update('deliveries', { seq, n }, changes);
  markChanged(store, seq, now);
}

export function frozenBodyOf(store: Store, { seq, n }: DeliveryRef): FrozenBody | undefined {
  type Row = BodyColumns & Omit<FrozenBody, 'body'>;
  const row = store.first<Row>('SELECT * FROM frozen_bodies WHERE seq = ? AND n = ?', seq, n);
  const body = row && bodyOf(row);
  return body ? { body, contentType: row.contentType, format: row.format } : undefined;
}

/** The last try stands for the attempt. */
export function recordAttempt(store: Store, { seq, n }: DeliveryRef, start: AttemptStart, tries: readonly Try[]) {
  const { number, trigger, probe, startsAt } = start;
  const earlierTries = tries.map(({ url, statusCode, error, durationMs, responseBody }) => {
    return { url, statusCode, error, durationMs, responseBody };
  });
  const last = earlierTries.pop();
  if (!last) throw new Error('An attempt has at least one try.');
  const record: Attempt = { number, startedAt: isoTime(startsAt), trigger, probe, ...last, earlierTries };
  store.put('attempts', { seq, n, number, record: JSON.stringify(record) });
}

/** Newest first. */
export function attemptsOf(store: Store, { seq, n }: DeliveryRef, limit: number, below = Number.MAX_SAFE_INTEGER) {
  const query = 'SELECT record FROM attempts WHERE seq = ? AND n = ? AND number < ? ORDER BY number DESC LIMIT ?';
  return store.all<{ record: string }>(query, seq, n, below, limit).map(({ record }) => JSON.parse(record) as Attempt);
}

export function deleteDelivery(store: Store, { seq, n }: DeliveryRef) {
  discardObjects(store, store.all('DELETE FROM frozen_bodies WHERE seq = ? AND n = ? RETURNING objectKey', seq, n));
  store.run('DELETE FROM attempts WHERE seq = ? AND n = ?', seq, n);
  store.run('DELETE FROM deliveries WHERE seq = ? AND n = ?', seq, n);
}
