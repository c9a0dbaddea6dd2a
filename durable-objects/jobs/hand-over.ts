import type { Settlement } from '../protocol.ts';
import { settleRun } from '../runs/progress.ts';
import { destinationOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { settleAlert } from './alerts.ts';
import { noteSuccess } from './health.ts';
import { settleAfterDeletion, settleDelivery } from './settle.ts';
import { changeState } from './target-state.ts';

/** Records a job's result. */
export function settle(store: Store, settlement: Settlement, now: number) {
  if (settlement.kind === 'alert') return settleAlert(store, settlement.job, now);
  if (settlement.kind === 'run') return settleRun(store, settlement, now);
  const destination = destinationOf(store, settlement.destinationId);
  if (!destination && settlement.kind === 'delivery') return settleAfterDeletion(store, settlement, now);
  if (!destination) return;
  if (settlement.kind === 'delivery') return settleDelivery(store, destination, settlement, now);
  // During a deploy, a newer Worker may report a kind that this ledger does not know.
  if (settlement.kind !== 'health') return;
  changeState(store, destination.id, { healthProbeUntil: undefined });
  if (settlement.healthy) noteSuccess(store, destination, now);
}
