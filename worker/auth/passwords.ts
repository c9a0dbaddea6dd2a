import { scryptSync, timingSafeEqual } from 'node:crypto';
import { base64urlnopad as base64 } from '@scure/base';
import { randomBytes } from '../../core/bytes.ts';
import { invalidInput } from '../../core/errors.ts';
import { isWeakPassword } from '../../core/secrets/weak-passwords.ts';
import type { UserRow } from '../../core/tables/accounts.ts';

const COST = { N: 2 ** 14, r: 8, p: 5 };
const SALT_BYTES = 16;
const HASH_BYTES = 32;

/** Synchronous on purpose: one hash takes 16 MiB, and this way an isolate never holds two. */
const derive = (password: string, salt: Uint8Array, cost: typeof COST) =>
  scryptSync(password.normalize('NFKC'), salt, HASH_BYTES, cost);

/** The cost is stored with the hash, so that it can be raised later. */
const stored = (salt: Uint8Array, hash: Uint8Array) =>
  ['scrypt', COST.N, COST.r, COST.p, base64.encode(salt), base64.encode(hash)].join('$');

/** `field` is the one of the request that holds the password. */
export function hashNewPassword(
  password: string,
  { name, email }: Pick<UserRow, 'name' | 'email'>,
  field = 'password',
) {
  if (isWeakPassword(password, [name, email])) {
    const message = 'is too easy to guess. Use a few unrelated words, and not one word, your name or a run such as 123';
    throw invalidInput([{ path: field, message }]);
  }
  const salt = randomBytes(SALT_BYTES);
  return stored(salt, derive(password, salt, COST));
}

/** Stands in for an account that does not exist, so that refusing it takes as long. No password matches it. */
export const NOBODYS_HASH = stored(new Uint8Array(SALT_BYTES), new Uint8Array(HASH_BYTES));

export function passwordMatches(password: string, passwordHash: string) {
  const [, N, r, p, salt = '', hash = ''] = passwordHash.split('$');
  const cost = { N: Number(N), r: Number(r), p: Number(p) };
  return timingSafeEqual(derive(password, base64.decode(salt), cost), base64.decode(hash));
}
