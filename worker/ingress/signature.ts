import type { ReceivedCall } from '../../core/providers/provider.ts';
import { signedUrls } from '../../core/providers/signed-urls.ts';
import type { Verified } from '../../durable-objects/protocol.ts';
import type { Verifier } from '../settings/cache.ts';
import { tagsOf } from '../settings/secret-tags.ts';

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
