// A ledger's part in removing the secrets that versions 0.1.0 and 0.2.0 stored in the clear.
import type { Attempt, Try } from '../../core/api/delivery.ts';
import { maskFlow } from '../../core/flows/keys.ts';
import type { DeliveryRef } from '../../core/ids.ts';
import { maskEchoes } from '../../core/secrets/masking.ts';
import { hiddenParts, maskKeys, shownUrl, tokensIn } from '../../core/secrets/url-secrets.ts';
import type { Database } from '../tables/database.ts';
import { flowAt } from '../tables/flows.ts';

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
  db: Database,
  after: DeliveryRef,
  templateTokens: TemplateTokens,
): DeliveryRef | undefined {
  const deliveries = db.all<DeliveryRef & { destinationId: string; firstAttempt: string | null }>(
    'SELECT seq, n, destinationId, firstAttempt FROM deliveries WHERE (seq, n) > (?, ?) ORDER BY seq, n LIMIT ?',
    after.seq,
    after.n,
    DELIVERIES_PER_STEP,
  );
  for (const { seq, n, destinationId, firstAttempt } of deliveries) {
    const tokens = templateTokens[destinationId];
    const first = firstAttempt && maskRecord(firstAttempt, tokens);
    if (first !== firstAttempt) db.update('deliveries', { seq, n }, { firstAttempt: first });
    const later = 'SELECT number, record FROM attempts WHERE seq = ? AND n = ?';
    for (const { number, record } of db.all<{ number: number; record: string }>(later, seq, n)) {
      const masked = maskRecord(record, tokens);
      if (masked !== record) db.update('attempts', { seq, n, number }, { record: masked });
    }
  }
  const last = deliveries[DELIVERIES_PER_STEP - 1];
  return last && { seq: last.seq, n: last.n };
}

function maskedFlowAt(db: Database, key: number) {
  const flow = flowAt(db, key);
  const masked = flow && JSON.stringify(maskFlow(flow));
  return masked === JSON.stringify(flow) ? null : masked;
}

/** The kept versions and drafts that have a key in a node. */
export const flowsWithKeys = (db: Database) =>
  db.all<{ key: number }>('SELECT key FROM flows').flatMap(({ key }) => (maskedFlowAt(db, key) ? key : []));

export function maskFlowKeys(db: Database, key: number) {
  const graph = maskedFlowAt(db, key);
  if (graph) db.update('flows', { key }, { graph });
}
