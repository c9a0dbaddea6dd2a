// What a test's success does not prove about real calls and deliveries.
import { type Delivery, usedFallback } from '../../core/api/delivery.ts';
import type { WebhookView } from '../../core/api/webhook.ts';

const ADDRESSES_NAMED = 3;

/** A test skips the public URL's switch, the IP allowlist and the API key, and is signed with the stored secret. */
export function callWarnings({ enabled, publicUrl, refusing, requireApiKey, ipAllowlist }: WebhookView): string[] {
  if (!enabled) return [];
  if (!publicUrl) return ['The public URL is off, so calls from outside get a 403.'];
  const warnings = refusing ? [refusing.reason] : [];
  if (requireApiKey && refusing?.cause !== 'no_valid_key') {
    warnings.push('The test skipped the API key check. A real call is refused without an allowed key.');
  }
  if (ipAllowlist.length > 0) {
    const more = ipAllowlist.length - ADDRESSES_NAMED;
    const allowed = ipAllowlist.slice(0, ADDRESSES_NAMED).join(', ') + (more > 0 ? ` or ${more} more` : '');
    warnings.push(`The test skipped the IP allowlist. A real call is refused unless it comes from ${allowed}.`);
  }
  return warnings;
}

export function fallbackWarnings(deliveries: Delivery[], destinations: { id: string; name: string }[]): string[] {
  return deliveries.flatMap(({ status, destinationId, attempts }) => {
    const attempt = attempts.at(-1);
    const main = attempt?.earlierTries[0];
    if (status !== 'delivered' || !main || !usedFallback(attempt)) return [];
    const name = destinations.find(({ id }) => id === destinationId)?.name ?? destinationId;
    const cause = main.error ?? `it answered ${main.statusCode}`;
    return `Only a fallback URL of ${name} took the test. The main URL failed: ${cause}.`;
  });
}
