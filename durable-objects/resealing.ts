// A ledger's part in replacing the master key. It holds no key itself: the Worker opens and seals.
import type { Store } from './store.ts';

export interface SealedCall {
  seq: number;
  sealed: string;
}

export const sealedUnderOtherKey = (store: Store, prefix: string, limit: number) =>
  store.all<SealedCall>(
    `SELECT seq, sealed FROM arrivals INDEXED BY arrivals_budgeted
     WHERE budget IS NOT NULL AND instr(sealed, ?) != 1 LIMIT ?`,
    prefix,
    limit,
  );

/** A call that was released meanwhile has let go of its credentials, and does not get them back. */
export function reseal(store: Store, calls: readonly SealedCall[]) {
  for (const { seq, sealed } of calls)
    store.run('UPDATE arrivals SET sealed = ? WHERE seq = ? AND sealed IS NOT NULL', sealed, seq);
}
