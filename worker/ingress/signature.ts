import type { ReceivedCall } from '../../core/providers/provider.ts';
import { signedUrls } from '../../core/providers/signed-urls.ts';
import { sha256Hex } from '../../core/secrets/crypto.ts';
import type { Verified } from '../../durable-objects/protocol.ts';
import type { Verifier } from '../settings/cache.ts';

const tags = new WeakMap<Verifier, string[]>();

async function tagsOf(verifier: Verifier): Promise<string[]> {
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

export type Verification = { valid: true; secret: string; verified: Verified } | { valid: false; reason: string };

export async function verify(verifier: Verifier, call: ReceivedCall, now: number): Promise<Verification> {
  const { provider, options, secrets } = verifier;
  const reasons: string[] = [];
  const calls = provider.signsUrl?.(options) ? signedUrls(call).map((url) => ({ ...call, url })) : [call];
  for (const [index, secret] of secrets.entries()) {
    for (const each of calls) {
      const verdict = await provider.verify(each, { secret, options, now });
      if (verdict.valid) {
        const secretTag = (await tagsOf(verifier))[index] ?? '';
        return { valid: true, secret, verified: { provider: provider.name, secretTag } };
      }
      reasons.push(verdict.reason);
    }
  }
  // During a change-over one secret is bound not to match, so what the other says tells more.
  const telling = reasons.find((reason) => !reason.includes('not match')) ?? reasons[0];
  return { valid: false, reason: telling ?? 'no secret is set yet' };
}
