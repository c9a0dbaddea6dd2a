// The flows that runs keep to. A saved one goes by its version, and a draft by its test event's negated `seq`.
import type { Flow } from '../../core/flows/flow.ts';
import type { Database } from './database.ts';
import { nextStamp } from './stamps.ts';

export const keepFlow = (db: Database, key: number, flow: Flow) =>
  db.put('flows', { key, retiredAt: null, graph: JSON.stringify(flow) });

export function flowAt(db: Database, key: number | null): Flow | null {
  const row = db.first<{ graph: string }>('SELECT graph FROM flows WHERE key = ?', key);
  return row ? (JSON.parse(row.graph) as Flow) : null;
}

/** A version is dropped once no run is left whose event arrived before its successor. */
export function replaceFlow(db: Database, current: { version: number; flow: Flow } | null, now: number) {
  db.run('UPDATE flows SET retiredAt = ? WHERE key > 0 AND retiredAt IS NULL', nextStamp(db, now));
  if (current) keepFlow(db, current.version, current.flow);
  const oldest = db.value('SELECT min(seq) FROM runs') ?? Number.MAX_SAFE_INTEGER;
  db.run('DELETE FROM flows WHERE retiredAt < ?', oldest);
}

export const flowKeys = (db: Database) => db.column('SELECT key FROM flows');

export const rewriteFlow = (db: Database, key: number, graph: string) => db.update('flows', { key }, { graph });
