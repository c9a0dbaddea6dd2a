import { type CallOutcome, callOutcomes, type CallSummary } from '../../core/api/call.ts';
import { isoTime } from '../../core/api/common.ts';
import { callIdOf, eventIdOf, timeOfStamp } from '../../core/ids.ts';
import type { Reply } from '../../core/ingress/call.ts';
import { eventReply } from '../../core/ingress/replies.ts';
import { type ArrivalSummary, IS_HELD, SUMMARY_COLUMNS, summaryOf } from '../tables/arrivals.ts';
import type { Database } from '../tables/database.ts';
import { settingsOf } from '../tables/settings.ts';
import { requestOf } from './events.ts';

type CallRow = ArrivalSummary & { outcome: CallOutcome };

/** The stored outcome is that at arrival. A release may have changed it since. */
function outcomeOf({ outcome, releasedAt, repeatOf }: CallRow): CallOutcome {
  if (releasedAt !== null) return 'released';
  return repeatOf === null ? outcome : 'deduplicated';
}

function summariseCall(db: Database, row: CallRow): CallSummary {
  const outcome = outcomeOf(row);
  const { ledger, webhookId } = settingsOf(db);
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
    reason: outcome === 'refused' || outcome === 'signature_invalid' ? reason : null,
    test: row.source === 'test',
    eventId: row.isEvent ? eventIdOf(ledger, seq) : null,
    repeatOfEventId: repeatOf === null ? null : eventIdOf(ledger, repeatOf),
    sizeBytes: row.size,
    reply: { status, contentType, body },
  };
}

/** Where each outcome's calls are. All but the accepted have an index, so that finding them skips the rest. */
const ROWS_WITH: Record<CallOutcome, string> = {
  accepted: "WHERE outcome = 'accepted'",
  released: 'INDEXED BY arrivals_released WHERE releasedStamp IS NOT NULL',
  deduplicated: "WHERE budget = 'repeat'",
  signature_invalid: `WHERE ${IS_HELD}`,
  handshake: "WHERE budget = 'other' AND outcome = 'handshake'",
  get: "WHERE budget = 'other' AND outcome = 'get'",
  refused: "WHERE budget = 'other' AND outcome = 'refused'",
};

export function listCalls(db: Database, outcomes: readonly CallOutcome[], below: number, limit: number) {
  const wanted = new Set(outcomes);
  const sources =
    wanted.size === callOutcomes.length ? ['WHERE outcome IS NOT NULL'] : [...wanted].map((each) => ROWS_WITH[each]);
  return sources
    .flatMap((rows) => {
      const query = `SELECT ${SUMMARY_COLUMNS} FROM arrivals ${rows} AND seq < ? AND expired = 0 ORDER BY seq DESC LIMIT ?`;
      return db.all<CallRow>(query, below, limit);
    })
    .toSorted((a, b) => b.seq - a.seq)
    .slice(0, limit)
    .map((row) => summariseCall(db, row));
}

export function viewCall(db: Database, seq: number) {
  const row = summaryOf(db, seq);
  if (!row?.outcome || row.expired) return undefined;
  const query = "SELECT sealed FROM arrivals WHERE seq = ? AND outcome = 'handshake'";
  const sealedOffer = db.first<{ sealed: string | null }>(query, seq)?.sealed ?? null;
  return { ...summariseCall(db, { ...row, outcome: row.outcome }), ...requestOf(db, seq), sealedOffer };
}

/** Kept calls that failed the signature check, oldest first. */
export const keptSeqs = (db: Database, after: number, limit: number) =>
  db
    .all<{ seq: number }>(`SELECT seq FROM arrivals WHERE ${IS_HELD} AND seq > ? ORDER BY seq LIMIT ?`, after, limit)
    .map(({ seq }) => seq);
