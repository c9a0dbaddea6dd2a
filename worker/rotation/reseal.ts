import type { Env } from '../env.ts';
import { seal, unseal } from '../settings/seal.ts';

/** The same rows under the current key. Those that no key opens are left out. */
export async function reseal<Row extends { sealed: string }>(env: Env, rows: Row[]) {
  const opened = await Promise.allSettled(rows.map(async (row) => ({ row, value: await unseal(env, row.sealed) })));
  return Promise.all(
    opened
      .filter((result) => result.status === 'fulfilled')
      .map(async ({ value: { row, value } }) => ({ ...row, sealed: await seal(env, value), before: row.sealed })),
  );
}
