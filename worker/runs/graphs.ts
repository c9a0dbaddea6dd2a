import { LRUCache } from 'lru-cache';
import type { Flow } from '../../core/flows/flow.ts';
import { MiB } from '../../core/units.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';

const NO_FLOW: Flow = { nodes: [], edges: [] };

/** A version never changes, so a copy needs no expiry. */
const cache = new LRUCache<string, Flow>({ maxSize: 2 * MiB });

export async function flowOf(env: Env, ledger: string, key: number | null): Promise<Flow> {
  if (key === null) return NO_FLOW;
  const flow = cache.get(`${ledger}/${key}`) ?? (await askLedger(env, ledger, (stub) => stub.flow(key)));
  if (!flow) throw new Error("A run has outlived its flow's version.");
  if (!cache.has(`${ledger}/${key}`)) cache.set(`${ledger}/${key}`, flow, { size: JSON.stringify(flow).length });
  return flow;
}
