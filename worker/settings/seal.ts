// Secrets at rest: AES-256-GCM under a key derived from POSTERN_MASTER_KEY, as `v1.KEY_ID.BASE64(nonce, ciphertext)`.
// While that key is being replaced, POSTERN_PREVIOUS_MASTER_KEY opens values too, and seals none.
import { base64 } from '@scure/base';
import { joinBytes, randomBytes, toBytes, toText } from '../../core/bytes.ts';
import { unavailable } from '../../core/errors.ts';
import { textLimits } from '../../core/limits.ts';
import { hmac } from '../../core/secrets/crypto.ts';
import { masterKeyId, sealedPrefix } from '../../core/secrets/master-key.ts';
import type { Env } from '../env.ts';

const NONCE_BYTES = 12;

const derived = new Map<string, { id: string; key: CryptoKey }>();

async function derive(master: string) {
  const known = derived.get(master);
  if (known) return known;
  const material = await hmac('SHA-256', master, 'postern sealing key');
  const key = await crypto.subtle.importKey('raw', material, 'AES-GCM', false, ['encrypt', 'decrypt']);
  const id = await masterKeyId(master);
  derived.set(master, { id, key });
  return { id, key };
}

/** The current key, and the previous one while it is being replaced. */
export function masterKeys(env: Env): [current: string] | [current: string, previous: string] {
  const master = env.POSTERN_MASTER_KEY?.trim() ?? '';
  if (master.length < textLimits.shortestMasterKey) {
    throw unavailable(`POSTERN_MASTER_KEY must be set, to at least ${textLimits.shortestMasterKey} characters.`, 60);
  }
  const previous = env.POSTERN_PREVIOUS_MASTER_KEY?.trim();
  return previous && previous !== master ? [master, previous] : [master];
}

export async function keysOf(env: Env) {
  const [current, previous] = masterKeys(env);
  return { current: await derive(current), previous: previous ? await derive(previous) : null };
}

export async function seal(env: Env, value: unknown): Promise<string> {
  const { id, key } = (await keysOf(env)).current;
  const iv = randomBytes(NONCE_BYTES);
  const ciphertext = await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, key, toBytes(JSON.stringify(value)));
  return sealedPrefix(id) + base64.encode(joinBytes([iv, new Uint8Array(ciphertext)]));
}

export async function unseal<T>(env: Env, sealed: string): Promise<T> {
  const [, sealedWith, text = ''] = sealed.split('.');
  const { current, previous } = await keysOf(env);
  const key = [current, previous].find((known) => known?.id === sealedWith)?.key;
  if (!key) throw unavailable('The stored secrets were encrypted with another POSTERN_MASTER_KEY.', 60);
  const bytes = base64.decode(text);
  const iv = bytes.slice(0, NONCE_BYTES);
  const plain = await crypto.subtle.decrypt({ name: 'AES-GCM', iv }, key, bytes.slice(NONCE_BYTES));
  return JSON.parse(toText(new Uint8Array(plain))) as T;
}
