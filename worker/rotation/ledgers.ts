import { gt, inArray } from 'drizzle-orm';
import pMap from 'p-map';
import { runnerLimits } from '../../core/limits.ts';
import { webhooks } from '../../core/tables/settings.ts';
import { listOf, settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';
import { commit } from '../settings/publish.ts';
import { reseal } from './reseal.ts';

const LEDGERS_PER_STEP = 6;
const CALLS_PER_READ = 25;

/** How the values under each key start. */
interface Prefixes {
  current: string;
  previous: string;
}

async function resealCalls(env: Env, ledger: string, prefix: string) {
  const tally = { resealed: 0, unreadable: 0 };
  for (;;) {
    // The unreadable ones come back each time.
    const limit = CALLS_PER_READ + tally.unreadable;
    const found = (await askLedger(env, ledger, (stub) => stub.sealedCalls(prefix, limit))) ?? [];
    const calls = (await reseal(env, found)).map(({ seq, sealed }) => ({ seq, sealed }));
    if (calls.length > 0) await askLedger(env, ledger, (stub) => stub.resealCalls(calls));
    tally.resealed += calls.length;
    tally.unreadable = found.length - calls.length;
    if (found.length < limit) return tally;
  }
}

/** Brings the next ledgers' kept calls under the current key, and gives them their settings as they now are in D1. */
export async function resealLedgers(env: Env, after: string, { current, previous }: Prefixes) {
  const db = settingsDb(env);
  const { id, ledger, pending } = webhooks;
  const query = db.select({ id, ledger, pending }).from(webhooks);
  const slice = await query.where(gt(id, after)).orderBy(id).limit(LEDGERS_PER_STEP);

  const context = async (row: (typeof slice)[number]) => {
    const settings = await askLedger(env, row.ledger, (stub) => stub.settings());
    // A pending copy may still be on its way from before the change.
    const isStale = row.pending || JSON.stringify(settings).includes(`"${previous}`);
    return { id: row.id, isStale, ...(await resealCalls(env, row.ledger, current)) };
  };
  const visited = await pMap(slice, context, { concurrency: runnerLimits.connections });
  const stale = visited.filter(({ isStale }) => isStale).map((webhook) => webhook.id);
  // The rows are changed already. What remains is the higher version, without which a ledger keeps its copy.
  if (stale.length > 0) await commit(env, [], inArray(id, listOf(stale)));

  return {
    resealed: visited.reduce((sum, { resealed }) => sum + resealed, stale.length),
    unreadable: visited.reduce((sum, { unreadable }) => sum + unreadable, 0),
    last: slice[LEDGERS_PER_STEP - 1]?.id,
  };
}
