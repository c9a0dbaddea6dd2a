// A ledger's part in removing the secrets that versions 0.1.0 and 0.2.0 stored in the clear.
import type { Attempt, Try } from '../../core/api/delivery.ts';
import { maskFlow } from '../../core/flows/mask.ts';
import type { DeliveryRef } from '../../core/ids.ts';
import { maskEchoes } from '../../core/secrets/masking.ts';
import { hiddenParts, maskKeys, shownUrl, tokensIn } from '../../core/secrets/url-secrets.ts';
import { rewriteAttempts } from '../tables/attempts.ts';
import type { Database } from '../tables/database.ts';
import { flowAt, flowKeys, rewriteFlow } from '../tables/flows.ts';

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
export const maskAttempts = (db: Database, after: DeliveryRef, templateTokens: TemplateTokens) =>
  rewriteAttempts(db, after, DELIVERIES_PER_STEP, (record, id) => maskRecord(record, templateTokens[id]));

function maskedFlowAt(db: Database, key: number) {
  const flow = flowAt(db, key);
  const masked = flow && JSON.stringify(maskFlow(flow));
  return masked === JSON.stringify(flow) ? null : masked;
}

/** The kept versions and drafts that have a key in a node. */
export const flowsWithKeys = (db: Database) => flowKeys(db).filter((key) => maskedFlowAt(db, key));

export function maskFlowKeys(db: Database, key: number) {
  const graph = maskedFlowAt(db, key);
  if (graph) rewriteFlow(db, key, graph);
}
