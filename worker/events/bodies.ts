import type { Bytes } from '../../core/bytes.ts';
import { newObjectKey } from '../../core/ids.ts';
import { storageLimits } from '../../core/limits.ts';
import { MINUTE_MS } from '../../core/units.ts';
import type { Body } from '../../durable-objects/protocol.ts';
import type { Env } from '../env.ts';
import { reserve } from './memory.ts';

export class BodyMissing extends Error {
  override message = 'the body is no longer stored';
}

/** Ledgers that have said they are filling up. */
export const fillingLedgers = new Set<string>();

/** The object is never deleted from here: a ledger call that failed may have committed. The ledger sweeps orphans. */
export async function storeBody(env: Env, ledger: string, bytes: Bytes): Promise<Body> {
  if (bytes.length <= storageLimits.inlineBodyBytes && !fillingLedgers.has(ledger)) return { bytes };
  const key = newObjectKey(ledger, Date.now());
  await env.BODIES.put(key, bytes);
  return { key, size: bytes.length };
}

/** The body in a form that can be sent on without holding a large one in memory. */
export async function streamBody(env: Env, body: Body): Promise<Bytes | ReadableStream> {
  if ('bytes' in body) return body.bytes;
  const object = await env.BODIES.get(body.key);
  if (!object) throw new BodyMissing();
  return object.body;
}

/** Lends out a body's bytes, within the memory budget. */
export async function withBytes<T>(
  env: Env,
  ledger: string,
  body: Body,
  use: (bytes: Bytes) => Promise<T> | T,
): Promise<T> {
  if ('bytes' in body) return use(body.bytes);
  const release = await reserve('outgoing', ledger, body.size, MINUTE_MS);
  try {
    const object = await env.BODIES.get(body.key);
    if (!object) throw new BodyMissing();
    return await use(new Uint8Array(await object.arrayBuffer()));
  } finally {
    release();
  }
}
