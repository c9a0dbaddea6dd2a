import { timeOfStamp } from '../../core/ids.ts';
import { searchLimits } from '../../core/limits.ts';
import type { Database } from '../tables/database.ts';

/** One forged call must not mark a working webhook as refusing. */
const REFUSALS_IN_A_ROW = 3;

/** Leaves out tests, handshakes and visits from a browser, which say nothing about the sender's events. */
const LATEST_CALLS = `
  SELECT seq, reason, outcome IN ('refused', 'signature_invalid') AND releasedAt IS NULL AND repeatOf IS NULL AS refused
  FROM (SELECT seq, source, method, outcome, reason, releasedAt, repeatOf FROM arrivals ORDER BY seq DESC LIMIT ?)
  WHERE source = 'call' AND outcome NOT IN ('handshake', 'get') AND method NOT IN ('GET', 'HEAD', 'OPTIONS')
  LIMIT ?`;

/** The newest refusal, if all of the latest calls were refused. */
export function ongoingRefusal(db: Database): { at: number; reason: string } | null {
  const calls = db.all<{ seq: number; reason: string | null; refused: number }>(
    LATEST_CALLS,
    searchLimits.arrivalsForRefusals,
    REFUSALS_IN_A_ROW,
  );
  const [newest] = calls;
  if (!newest || !calls.every(({ refused }) => refused)) return null;
  return { at: timeOfStamp(newest.seq), reason: newest.reason ?? 'unknown' };
}
