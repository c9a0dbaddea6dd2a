import type { MaskedWebhook } from '../api/webhook.ts';
import { MASK } from '../masking.ts';
import type { Tree } from './trees.ts';

/** Also true of a chat service's URL, of which the origin shows. */
export const isMasked = (value: unknown): value is string =>
  typeof value === 'string' && value.replace(/^https?:\/\/[^/]+\//, '') === MASK;

/** The API says whether a webhook has a secret. This puts the mask in its place, as a destination has it. */
export function withSecretMasks(webhook: Pick<MaskedWebhook, 'verification'>): Tree {
  if (!webhook.verification) return webhook;
  const { hasSecret, hasSecondSecret, ...shown } = webhook.verification;
  const secret = hasSecret && !shown.secretId ? MASK : null;
  const secondSecret = hasSecondSecret && !shown.secondSecretId ? MASK : null;
  return { ...webhook, verification: { ...shown, secret, secondSecret } };
}
