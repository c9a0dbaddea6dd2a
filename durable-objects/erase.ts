import { discardObjects } from './bodies.ts';
import { markGone } from './changes.ts';
import { deleteDeliveries, deliveriesOf } from './deliveries.ts';
import { endJob, jobAt } from './jobs/table.ts';
import { deleteReplies } from './listen/replies.ts';
import { deleteRuns } from './runs/table.ts';
import { mirror, type Store } from './store.ts';

/** What the calls under each budget add up to, once that has been needed. */
export const budgetTotals = mirror(() => new Map<string, { calls: number; bytes: number }>());

/** Removes an arrival with all that hangs on it. The log is the caller's concern. */
export function deleteArrival(store: Store, seq: number, now: number) {
  for (const delivery of deliveriesOf(store, seq)) {
    const job = jobAt(store, delivery);
    if (job) endJob(store, job, now);
  }
  deleteDeliveries(store, seq);
  deleteReplies(store, seq);
  deleteRuns(store, seq, now);
  type Deleted = { objectKey: string | null; budget: string | null; weight: number };
  const deleted = store.all<Deleted>('DELETE FROM arrivals WHERE seq = ? RETURNING objectKey, budget, weight', seq);
  discardObjects(store, deleted);
  for (const { budget, weight } of deleted) leaveBudget(store, budget, weight);
}

function leaveBudget(store: Store, budget: string | null, weight: number) {
  const totals = budget === null ? undefined : budgetTotals(store).get(budget);
  if (!totals) return;
  totals.calls -= 1;
  totals.bytes -= weight;
}

/** Removes every copy of an event: its repeats hold its body too. */
export function eraseEvent(store: Store, seq: number, now: number): boolean {
  if (!store.first('SELECT 1 FROM arrivals WHERE seq = ? AND isEvent = 1', seq)) return false;
  const repeats = store.all<{ seq: number }>("SELECT seq FROM arrivals WHERE budget = 'repeat' AND repeatOf = ?", seq);
  for (const each of [{ seq }, ...repeats]) deleteArrival(store, each.seq, now);
  markGone(store, seq, now);
  return true;
}
