import { hex } from '@scure/base';
import { type Bytes, joinBytes, toBytes } from './bytes.ts';

export type Hash = 'SHA-1' | 'SHA-256' | 'SHA-384' | 'SHA-512';

/** The HMAC of the parts, end to end. A key given as text is its UTF-8 bytes. */
export async function hmac(hash: Hash, key: string | Uint8Array, ...parts: (string | Uint8Array)[]): Promise<Bytes> {
  const imported = await crypto.subtle.importKey('raw', joinBytes([key]), { name: 'HMAC', hash }, false, ['sign']);
  return new Uint8Array(await crypto.subtle.sign('HMAC', imported, joinBytes(parts)));
}

export async function sha256Hex(data: string | Bytes): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', typeof data === 'string' ? toBytes(data) : data);
  return hex.encode(new Uint8Array(digest));
}
