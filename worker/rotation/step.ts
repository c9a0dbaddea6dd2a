// A pass walks the tables of DB and then the ledgers. The data says what is left to do, so no progress is stored.
import type { ResealStep } from '../../core/api/installation.ts';
import { Refusal } from '../../core/errors.ts';
import { sealedPrefix } from '../../core/secrets/master-key.ts';
import type { Env } from '../env.ts';
import { keysOf } from '../settings/seal.ts';
import { resealLedgers } from './ledgers.ts';
import { resealRows, sealedTables } from './tables.ts';

export async function resealStep(env: Env, masterKeyId: string, cursor = 'table::0'): Promise<ResealStep> {
  const { current, previous } = await keysOf(env);
  // Just after a change of keys, a version from before it may still answer, and would undo the work.
  if (masterKeyId !== current.id) {
    throw new Refusal('conflict', `The master key here has the id ${current.id}, which is not the one that you gave.`);
  }
  if (!previous) throw new Refusal('conflict', 'POSTERN_PREVIOUS_MASTER_KEY is not set.');
  const prefixes = { current: sealedPrefix(current.id), previous: sealedPrefix(previous.id) };

  const [stage, place = '', rowid] = cursor.split(':');
  if (stage === 'ledgers') {
    const { last, ...tally } = await resealLedgers(env, place, prefixes);
    return { ...tally, nextCursor: last ? `ledgers:${last}` : null };
  }

  const [table, following] = (await sealedTables(env)).filter((name) => name >= place);
  if (!table) return { resealed: 0, unreadable: 0, nextCursor: 'ledgers:' };
  const { last, ...tally } = await resealRows(env, table, table === place ? Number(rowid) : 0, prefixes.current);
  const onward = following ? `table:${following}:0` : 'ledgers:';
  return { ...tally, nextCursor: last ? `table:${table}:${last}` : onward };
}
