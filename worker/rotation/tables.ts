import { SEALED_TABLES_SQL } from '../../core/secrets/master-key.ts';
import type { Env } from '../env.ts';
import { reseal } from './reseal.ts';

const ROWS_PER_STEP = 40;

export async function sealedTables(env: Env) {
  const { results } = await env.DB.prepare(SEALED_TABLES_SQL).all<{ name: string }>();
  return results.map(({ name }) => name);
}

/** Takes the next rows that do not start with `prefix`. `last` is where to go on from, if there may be more. */
export async function resealRows(env: Env, table: string, after: number, prefix: string) {
  const select = `SELECT rowid AS position, sealed FROM "${table}"
    WHERE rowid > ? AND instr(sealed, ?) != 1 ORDER BY rowid LIMIT ${ROWS_PER_STEP}`;
  const { results } = await env.DB.prepare(select).bind(after, prefix).all<{ position: number; sealed: string }>();
  const rows = await reseal(env, results);

  // An edit that came between wins.
  const update = env.DB.prepare(`UPDATE "${table}" SET sealed = ? WHERE rowid = ? AND sealed = ?`);
  if (rows.length > 0) await env.DB.batch(rows.map((row) => update.bind(row.sealed, row.position, row.before)));
  return {
    resealed: rows.length,
    unreadable: results.length - rows.length,
    last: results[ROWS_PER_STEP - 1]?.position,
  };
}
