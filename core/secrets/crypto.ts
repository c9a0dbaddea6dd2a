import { sha256 } from '@noble/hashes/sha2.js';
import { hex } from '@scure/base';
import { LRUCache } from 'lru-cache';
import { type Bytes, joinBytes, toBytes } from '../bytes.ts';

export type Hash = 'SHA-1' | 'SHA-256' | 'SHA-384' | 'SHA-512';

/** Importing a key takes as long as signing with it. */
const imported = new LRUCache<string, Awaited<ReturnType<typeof crypto.subtle.importKey>>>({ max: 1000 });

/** The HMAC of the parts, end to end. A key given as text is its UTF-8 bytes. */
export async function hmac(hash: Hash, key: string | Uint8Array, ...parts: (string | Uint8Array)[]): Promise<Bytes> {
  const name = typeof key === 'string' ? `${hash} text ${key}` : `${hash} bytes ${String.fromCharCode(...key)}`;
  const known = imported.get(name);
  const usable =
    known ?? (await crypto.subtle.importKey('raw', joinBytes([key]), { name: 'HMAC', hash }, false, ['sign']));
  if (!known) imported.set(name, usable);
  const [first] = parts;
  const data = parts.length === 1 && typeof first === 'object' ? (first as Bytes) : joinBytes(parts);
  return new Uint8Array(await crypto.subtle.sign('HMAC', usable, data));
}

export async function sha256Hex(data: string | Bytes): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', typeof data === 'string' ? toBytes(data) : data);
  return hex.encode(new Uint8Array(digest));
}

/** Half a SHA-256. For a short text, JavaScript is done sooner than WebCrypto has started. */
export const shortHash = (text: string) => hex.encode(sha256(toBytes(text)).subarray(0, 16));
