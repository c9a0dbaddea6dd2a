import type { CallOutcome, CallSummary } from '../../core/api/call.ts';
import { isoTime } from '../../core/api/common.ts';
import type { Reply } from '../../core/call.ts';
import { callIdOf, eventIdOf, timeOfStamp } from '../../core/ids.ts';
import { eventReply } from '../../core/replies.ts';
import { type ArrivalSummary, SUMMARY_COLUMNS, summaryOf } from '../arrivals.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { requestOf } from './events.ts';

function summariseCall(store: Store, row: ArrivalSummary, outcome: CallOutcome): CallSummary {
  const { ledger, webhookId } = settingsOf(store);
  const { seq, requestId, clientIp, reason, repeatOf } = row;
  const ownReply = () =>
    eventReply(outcome === 'accepted' ? 'accepted' : 'deduplicated', eventIdOf(ledger, repeatOf ?? seq));
  const { status, contentType, body } = row.reply === null ? ownReply() : (JSON.parse(row.reply) as Reply);
  return {
    id: callIdOf(ledger, seq),
    webhookId,
    requestId,
    receivedAt: isoTime(timeOfStamp(seq)),
    method: row.method ?? 'POST',
    clientIp,
    outcome,
    reason,
    test: row.source === 'test',
    eventId: row.isEvent ? eventIdOf(ledger, seq) : null,
    repeatOfEventId: repeatOf === null ? null : eventIdOf(ledger, repeatOf),
    sizeBytes: row.size,
    reply: { status, contentType, body },
  };
}

export function listCalls(store: Store, outcomes: readonly CallOutcome[], below: number, limit: number) {
  // Calls that were not accepted have an index of their own, so that finding them skips the rest.
  const from = outcomes.includes('accepted')
    ? 'arrivals WHERE'
    : 'arrivals INDEXED BY arrivals_budgeted WHERE budget IS NOT NULL AND';
  const query = `SELECT ${SUMMARY_COLUMNS} FROM ${from} seq < ? AND expired = 0
    AND outcome IN (SELECT value FROM json_each(?)) ORDER BY seq DESC LIMIT ?`;
  return store
    .all<ArrivalSummary & { outcome: CallOutcome }>(query, below, JSON.stringify(outcomes), limit)
    .map((row) => summariseCall(store, row, row.outcome));
}

export function viewCall(store: Store, seq: number) {
  const row = summaryOf(store, seq);
  if (!row?.outcome || row.expired) return undefined;
  const query = "SELECT sealed FROM arrivals WHERE seq = ? AND outcome = 'handshake'";
  const sealedOffer = store.first<{ sealed: string | null }>(query, seq)?.sealed ?? null;
  return { ...summariseCall(store, row, row.outcome), ...requestOf(store, seq), sealedOffer };
}

/** Kept calls that failed the signature check, oldest first. */
export const keptSeqs = (store: Store, after: number, limit: number) =>
  store
    .all<{ seq: number }>(
      "SELECT seq FROM arrivals WHERE budget = 'signature' AND seq > ? ORDER BY seq LIMIT ?",
      after,
      limit,
    )
    .map(({ seq }) => seq);
