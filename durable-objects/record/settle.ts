import type { Settlement } from '../protocol.ts';
import type { Database } from '../tables/database.ts';
import { changeState } from '../tables/destination-state.ts';
import { destinationOf } from '../tables/settings.ts';
import { settleAlert } from './alerts.ts';
import { settleAfterDeletion, settleDelivery } from './attempt-results.ts';
import { noteSuccess } from './health.ts';
import { settleRun } from './run-progress.ts';

/** Records a job's result. */
export function settle(db: Database, settlement: Settlement, now: number) {
  if (settlement.kind === 'alert') return settleAlert(db, settlement.job, now);
  if (settlement.kind === 'run') return settleRun(db, settlement, now);
  const destination = destinationOf(db, settlement.destinationId);
  if (!destination && settlement.kind === 'delivery') return settleAfterDeletion(db, settlement, now);
  if (!destination) return;
  if (settlement.kind === 'delivery') return settleDelivery(db, destination, settlement, now);
  // During a deploy, a newer Worker may report a kind that this ledger does not know.
  if (settlement.kind !== 'health') return;
  changeState(db, destination.id, { healthProbeUntil: undefined });
  if (settlement.healthy) noteSuccess(db, destination, now);
}
