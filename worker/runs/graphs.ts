import { LRUCache } from 'lru-cache';
import type { Flow } from '../../core/flows/flow.ts';
import { MiB } from '../../core/units.ts';
import type { Env } from '../env.ts';
import { withKeys } from '../flows/sealed-keys.ts';
import { askLedger } from '../ledgers.ts';

const NO_FLOW: Flow = { nodes: [], edges: [] };

/** A version never changes, so a copy needs no expiry. */
const cache = new LRUCache<string, Flow>({ maxSize: 2 * MiB });

export async function flowOf(env: Env, ledger: string, key: number | null): Promise<Flow> {
  if (key === null) return NO_FLOW;
  const cached = cache.get(`${ledger}/${key}`);
  if (cached) return cached;
  const stored = await askLedger(env, ledger, (stub) => stub.flow(key));
  if (!stored) throw new Error("A run has outlived its flow's version.");
  const flow = await withKeys(env, ledger, key, stored);
  cache.set(`${ledger}/${key}`, flow, { size: JSON.stringify(flow).length });
  return flow;
}
