// A ledger's part in replacing the master key. It holds no key itself: the Worker opens and seals.
import type { Database } from '../tables/database.ts';

export interface SealedCall {
  seq: number;
  sealed: string;
}

export const sealedUnderOtherKey = (db: Database, prefix: string, limit: number) =>
  db.all<SealedCall>(
    `SELECT seq, sealed FROM arrivals INDEXED BY arrivals_budgeted
     WHERE budget IS NOT NULL AND instr(sealed, ?) != 1 LIMIT ?`,
    prefix,
    limit,
  );

/** A call that was released meanwhile has let go of its credentials, and does not get them back. */
export function reseal(db: Database, calls: readonly SealedCall[]) {
  for (const { seq, sealed } of calls)
    db.run('UPDATE arrivals SET sealed = ? WHERE seq = ? AND sealed IS NOT NULL', sealed, seq);
}
