// A ledger's part in removing the secrets that versions 0.1.0 and 0.2.0 stored in the clear.
import type { Attempt, Try } from '../core/api/delivery.ts';
import { maskFlow } from '../core/flows/keys.ts';
import type { DeliveryRef } from '../core/ids.ts';
import { maskEchoes } from '../core/masking.ts';
import { hiddenParts, maskKeys, shownUrl, tokensIn } from '../core/url-secrets.ts';
import { flowAt } from './runs/versions.ts';
import type { Store } from './store.ts';

const DELIVERIES_PER_STEP = 500;

/** For a destination whose URLs have placeholders: the tokens that are written into them. */
export type TemplateTokens = Record<string, string[]>;

function maskTry<T extends Try>(tried: T, tokens = tokensIn(tried.url)): T {
  const url = shownUrl(tried.url, false, tokens);
  if (url === tried.url) return tried;
  const secrets = [...tokens, ...hiddenParts(tried.url, maskKeys(tried.url))];
  return { ...tried, url, responseBody: tried.responseBody && maskEchoes(tried.responseBody, secrets) };
}

function maskRecord(record: string, tokens: string[] | undefined) {
  const attempt = JSON.parse(record) as Attempt;
  const earlierTries = attempt.earlierTries.map((tried) => maskTry(tried, tokens));
  return JSON.stringify({ ...maskTry(attempt, tokens), earlierTries });
}

/** Masks the URLs in the attempts of the next deliveries. Gives the last of those, if there may be more. */
export function maskAttempts(
  store: Store,
  after: DeliveryRef,
  templateTokens: TemplateTokens,
): DeliveryRef | undefined {
  const deliveries = store.all<DeliveryRef & { destinationId: string; firstAttempt: string | null }>(
    'SELECT seq, n, destinationId, firstAttempt FROM deliveries WHERE (seq, n) > (?, ?) ORDER BY seq, n LIMIT ?',
    after.seq,
    after.n,
    DELIVERIES_PER_STEP,
  );
  for (const { seq, n, destinationId, firstAttempt } of deliveries) {
    const tokens = templateTokens[destinationId];
    const first = firstAttempt && maskRecord(firstAttempt, tokens);
    if (first !== firstAttempt) store.update('deliveries', { seq, n }, { firstAttempt: first });
    const later = 'SELECT number, record FROM attempts WHERE seq = ? AND n = ?';
    for (const { number, record } of store.all<{ number: number; record: string }>(later, seq, n)) {
      const masked = maskRecord(record, tokens);
      if (masked !== record) store.update('attempts', { seq, n, number }, { record: masked });
    }
  }
  const last = deliveries[DELIVERIES_PER_STEP - 1];
  return last && { seq: last.seq, n: last.n };
}

function maskedFlowAt(store: Store, key: number) {
  const flow = flowAt(store, key);
  const masked = flow && JSON.stringify(maskFlow(flow));
  return masked === JSON.stringify(flow) ? null : masked;
}

/** The kept versions and drafts that have a key in a node. */
export const flowsWithKeys = (store: Store) =>
  store.all<{ key: number }>('SELECT key FROM flows').flatMap(({ key }) => (maskedFlowAt(store, key) ? key : []));

export function maskFlowKeys(store: Store, key: number) {
  const graph = maskedFlowAt(store, key);
  if (graph) store.update('flows', { key }, { graph });
}
