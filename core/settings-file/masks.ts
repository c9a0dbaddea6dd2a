import type { MaskedWebhook } from '../api/webhook.ts';
import { MASK } from '../secrets/mask.ts';
import type { Tree } from './trees.ts';

/** Also true of a URL of which a part is masked: a chat service's path, or a key in the query. */
export const isMasked = (value: unknown): value is string =>
  typeof value === 'string' && (value === MASK || (/^https?:\/\//i.test(value) && value.includes(MASK)));

/** Of a chat service's URL, only the origin shows. */
export const isWhollyMasked = (text: string) => text.replace(/^https?:\/\/[^/]+\//, '') === MASK;

/** The API says whether a webhook has a secret. This puts the mask in its place, as a destination has it. */
export function withSecretMasks(webhook: Pick<MaskedWebhook, 'verification'>): Tree {
  if (!webhook.verification) return webhook;
  const { hasSecret, hasSecondSecret, ...shown } = webhook.verification;
  const secret = hasSecret && !shown.secretId ? MASK : null;
  const secondSecret = hasSecondSecret && !shown.secondSecretId ? MASK : null;
  return { ...webhook, verification: { ...shown, secret, secondSecret } };
}
