import { isoTimeOrNull } from '../../core/api/common.ts';
import type { Delivery } from '../../core/api/delivery.ts';
import { type Event, viewEventSummary } from '../../core/api/event.ts';
import type { HeaderMap } from '../../core/call.ts';
import { callIdOf, type DeliveryRef, eventIdOf } from '../../core/ids.ts';
import { searchLimits } from '../../core/limits.ts';
import { readArrival, summaryOf } from '../arrivals.ts';
import { attemptsOf } from '../attempts.ts';
import { frozenBodyOf } from '../bodies.ts';
import { deletedDestinationName, deliveryAt, type DeliveryRow, isRecoverable, isVisible } from '../deliveries.ts';
import { waitOf } from '../jobs/gate.ts';
import { recoverySince } from '../jobs/probes.ts';
import { jobAt } from '../jobs/table.ts';
import type { Body } from '../protocol.ts';
import { runsOf } from '../runs/table.ts';
import { destinationOf, settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { summariseRun } from './runs.ts';
import { summariseDelivery, summariseEvent, visibleDeliveries } from './summaries.ts';

function whatNext(store: Store, row: DeliveryRow, now: number): [Delivery['waitingFor'], at?: number] {
  const job = row.status === 'pending' ? jobAt(store, row) : undefined;
  const destination = destinationOf(store, row.destinationId);
  return job && destination ? waitOf(store, job, destination, now) : [null];
}

function awaitsRecovery(store: Store, row: DeliveryRow) {
  const since = recoverySince(store, destinationOf(store, row.destinationId));
  return since !== null && isRecoverable(store, row, since);
}

export function viewDelivery(
  store: Store,
  row: DeliveryRow,
  now: number,
  attemptBytes = searchLimits.attemptBytesShown,
): Delivery {
  const { ledger, webhookId } = settingsOf(store);
  const [waitingFor, at] = whatNext(store, row, now);
  return {
    ...summariseDelivery(ledger, row),
    eventId: eventIdOf(ledger, row.seq),
    webhookId,
    eventType: summaryOf(store, row.seq)?.type ?? null,
    deletedDestinationName: deletedDestinationName(store, row.destinationId),
    awaitsRecovery: row.status === 'failed' && awaitsRecovery(store, row),
    waitingFor,
    cancelling: waitingFor === 'answer' && jobAt(store, row)?.cancelled === true,
    nextAttemptAt: isoTimeOrNull(at),
    attempts: attemptsOf(store, row, searchLimits.attemptsShown, undefined, attemptBytes).toReversed(),
  };
}

export function visibleDelivery(store: Store, ref: DeliveryRef): DeliveryRow | undefined {
  const row = deliveryAt(store, ref);
  return row && isVisible(store, row) ? row : undefined;
}

export function requestOf(store: Store, seq: number) {
  const row = store.first<{ query: string; headers: string }>('SELECT query, headers FROM arrivals WHERE seq = ?', seq);
  return { query: row?.query ?? '', headers: JSON.parse(row?.headers ?? '{}') as HeaderMap };
}

export function viewEvent(store: Store, seq: number, now: number): Event | undefined {
  const arrival = summaryOf(store, seq);
  if (!arrival?.isEvent || arrival.expired) return undefined;
  const deliveries = visibleDeliveries(store, seq);
  const shown = deliveries.slice(-searchLimits.deliveriesShown);
  const runs = runsOf(store, seq);
  return {
    ...viewEventSummary(summariseEvent(store, arrival, deliveries, runs)),
    callId: arrival.outcome && callIdOf(settingsOf(store).ledger, seq),
    verifiedBy: arrival.verifiedBy,
    releasedAt: isoTimeOrNull(arrival.releasedAt),
    ...requestOf(store, seq),
    deliveries: shown.map((row) => viewDelivery(store, row, now, searchLimits.attemptBytesShown / shown.length)),
    runs: runs.slice(-searchLimits.runsShown).map((run) => summariseRun(store, arrival, run)),
  };
}

/** What a delivery sends, once that is settled and while it is kept. */
export function deliveryBody(store: Store, ref: DeliveryRef): Body | null | undefined {
  const frozen = visibleDelivery(store, ref)?.frozen;
  return frozen && (frozen === 'own' ? frozenBodyOf(store, ref) : readArrival(store, ref.seq))?.body;
}
