import type { DeliveryRef } from '../core/ids.ts';
import { type Body, type FrozenBody, sizeOf } from './protocol.ts';
import type { Store } from './store.ts';

export interface BodyColumns {
  size: number | null;
  objectKey: string | null;
  bytes: ArrayBuffer | null;
}

/** The columns for a row that holds this body. One in R2 is entered as in use, which the sweep for orphans respects. */
export function keepBody(store: Store, body: Body | null) {
  if (body && 'key' in body) store.put('objects', { key: body.key, discarded: 0 });
  return {
    size: body && sizeOf(body),
    objectKey: body && 'key' in body ? body.key : null,
    bytes: body && 'bytes' in body ? body.bytes : null,
  };
}

export function bodyOf({ size, objectKey, bytes }: BodyColumns): Body | null {
  if (objectKey !== null) return { key: objectKey, size: size ?? 0 };
  return size === 0 || bytes ? { bytes: new Uint8Array(bytes ?? new ArrayBuffer(0)) } : null;
}

export function discardObjects(store: Store, rows: readonly { objectKey: string | null }[]) {
  for (const { objectKey } of rows) if (objectKey !== null) store.put('objects', { key: objectKey, discarded: 1 });
}

/** For one that a request brought in vain. It stays if the same request, sent before, has put it to use. */
export function discardBody(store: Store, body: Body | null) {
  if (body && 'key' in body) store.run('INSERT OR IGNORE INTO objects VALUES (?, 1)', body.key);
}

/** What a delivery sends in place of its event's body. */
export const keepFrozenBody = (store: Store, { seq, n }: DeliveryRef, { format, contentType, body }: FrozenBody) =>
  store.put('frozen_bodies', { seq, n, format, contentType, ...keepBody(store, body) });

export function frozenBodyOf(store: Store, { seq, n }: DeliveryRef): FrozenBody | undefined {
  type Row = BodyColumns & Omit<FrozenBody, 'body'>;
  const row = store.first<Row>('SELECT * FROM frozen_bodies WHERE seq = ? AND n = ?', seq, n);
  const body = row && bodyOf(row);
  return body ? { body, contentType: row.contentType, format: row.format } : undefined;
}
