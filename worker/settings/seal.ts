// Secrets at rest: AES-256-GCM under a key derived from POSTERN_MASTER_KEY, as `v1.KEY_ID.BASE64(nonce, ciphertext)`.
import { base64, hex } from '@scure/base';
import { joinBytes, randomBytes, toBytes, toText } from '../../core/bytes.ts';
import { hmac } from '../../core/crypto.ts';
import { unavailable } from '../../core/errors.ts';
import type { Env } from '../env.ts';

const NONCE_BYTES = 12;
const SHORTEST_MASTER_KEY = 32;

const derived = new Map<string, { id: string; key: CryptoKey }>();

async function keyOf(env: Env) {
  const master = env.POSTERN_MASTER_KEY?.trim() ?? '';
  if (master.length < SHORTEST_MASTER_KEY) {
    throw unavailable(`POSTERN_MASTER_KEY must be set, to at least ${SHORTEST_MASTER_KEY} characters.`, 60);
  }
  const known = derived.get(master);
  if (known) return known;
  const material = await hmac('SHA-256', master, 'postern sealing key');
  const key = await crypto.subtle.importKey('raw', material, 'AES-GCM', false, ['encrypt', 'decrypt']);
  const id = hex.encode(await hmac('SHA-256', master, 'postern key id')).slice(0, 8);
  derived.set(master, { id, key });
  return { id, key };
}

export async function seal(env: Env, value: unknown): Promise<string> {
  const { id, key } = await keyOf(env);
  const iv = randomBytes(NONCE_BYTES);
  const ciphertext = await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, key, toBytes(JSON.stringify(value)));
  return `v1.${id}.${base64.encode(joinBytes([iv, new Uint8Array(ciphertext)]))}`;
}

export async function unseal<T>(env: Env, sealed: string): Promise<T> {
  const { id, key } = await keyOf(env);
  const [, sealedWith, text = ''] = sealed.split('.');
  if (sealedWith !== id) throw unavailable('The stored secrets were encrypted with another POSTERN_MASTER_KEY.', 60);
  const bytes = base64.decode(text);
  const iv = bytes.slice(0, NONCE_BYTES);
  const plain = await crypto.subtle.decrypt({ name: 'AES-GCM', iv }, key, bytes.slice(NONCE_BYTES));
  return JSON.parse(toText(new Uint8Array(plain))) as T;
}
