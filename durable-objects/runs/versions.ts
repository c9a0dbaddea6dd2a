// The flows that runs keep to. A saved one goes by its version, and a draft by its test event's negated `seq`.
import type { Flow } from '../../core/flows/flow.ts';
import { nextStamp } from '../stamps.ts';
import type { Store } from '../store.ts';

export const keepFlow = (store: Store, key: number, flow: Flow) =>
  store.put('flows', { key, retiredAt: null, graph: JSON.stringify(flow) });

export function flowAt(store: Store, key: number | null): Flow | null {
  const row = store.first<{ graph: string }>('SELECT graph FROM flows WHERE key = ?', key);
  return row ? (JSON.parse(row.graph) as Flow) : null;
}

/** A version is dropped once no run is left whose event arrived before its successor. */
export function replaceFlow(store: Store, current: { version: number; flow: Flow } | null, now: number) {
  store.run('UPDATE flows SET retiredAt = ? WHERE key > 0 AND retiredAt IS NULL', nextStamp(store, now));
  if (current) keepFlow(store, current.version, current.flow);
  const oldest = store.value('SELECT min(seq) FROM runs') ?? Number.MAX_SAFE_INTEGER;
  store.run('DELETE FROM flows WHERE retiredAt < ?', oldest);
}
