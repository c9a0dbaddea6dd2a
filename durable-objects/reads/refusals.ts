import { timeOfStamp } from '../../core/ids.ts';
import { searchLimits } from '../../core/limits.ts';
import { latestCalls } from '../tables/calls.ts';
import type { Database } from '../tables/database.ts';

/** One forged call must not mark a working webhook as refusing. */
const REFUSALS_IN_A_ROW = 3;

/** The newest refusal, if all of the latest calls were refused. */
export function ongoingRefusal(db: Database): { at: number; reason: string } | null {
  const calls = latestCalls(db, searchLimits.arrivalsForRefusals, REFUSALS_IN_A_ROW);
  const [newest] = calls;
  if (!newest || !calls.every(({ refused }) => refused)) return null;
  return { at: timeOfStamp(newest.seq), reason: newest.reason ?? 'unknown' };
}
