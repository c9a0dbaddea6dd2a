import { sha256Hex } from '../../core/secrets/crypto.ts';
import type { Verifier } from './cache.ts';

const tags = new WeakMap<Verifier, string[]>();

export async function tagsOf(verifier: Verifier): Promise<string[]> {
  const known = tags.get(verifier);
  if (known) return known;
  const hashes = await Promise.all(verifier.secrets.map((secret) => sha256Hex(`secret tag:${secret}`)));
  const short = hashes.map((hash) => hash.slice(0, 4));
  tags.set(verifier, short);
  return short;
}

/** The secret that an event passed with, or today's once that one is gone. */
export async function secretTagged(verifier: Verifier, tag: string): Promise<string | undefined> {
  return verifier.secrets[(await tagsOf(verifier)).indexOf(tag)] ?? verifier.secrets[0];
}
