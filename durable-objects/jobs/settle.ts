import { formats } from '../../core/formats/index.ts';
import type { SealedDestination } from '../../core/ledger-settings.ts';
import { deliveryLimits, runnerLimits } from '../../core/limits.ts';
import { attemptSums } from '../../core/log/counts.ts';
import { isRetried, nextRetryAt } from '../../core/retry.ts';
import { SECOND_MS } from '../../core/units.ts';
import { recordAttempt, replaceAttempt } from '../attempts.ts';
import { count } from '../counts.ts';
import { deliveryAt, updateDelivery } from '../deliveries.ts';
import type { AttemptStart, Settlement, TryResult } from '../protocol.ts';
import { createChain } from '../runs/create.ts';
import { settingsOf } from '../settings.ts';
import type { Store } from '../store.ts';
import { deliveredAt, noteFailure, noteSuccess } from './health.ts';
import { fail, finish, waitAgain } from './outcome.ts';
import { backoffMs, type Job, jobAt, lostJobs } from './table.ts';
import { changeState, stateOf } from './target-state.ts';

const LOST = 'result unknown: Postern was interrupted during the attempt';

const statusOf = ({ statusCode, reportedStatus }: TryResult) => reportedStatus ?? statusCode;
const succeeded = (made: TryResult) => Math.floor((statusOf(made) ?? 0) / 100) === 2;
const describe = ({ statusCode, error }: TryResult) => error ?? `the target answered ${statusCode}`;
const noTry = (url: string, error: string) => ({ url, statusCode: null, error, durationMs: null, responseBody: null });

function settleTried(
  store: Store,
  leased: Job,
  destination: SealedDestination,
  attempt: AttemptStart,
  made: TryResult[],
  now: number,
) {
  const columns = recordAttempt(store, leased, attempt, made);
  const tries = made.filter(({ superseded }) => !superseded);
  const [main] = tries;
  const last = tries.at(-1);
  if (!main || !last) throw new Error('An attempt has at least one try.');
  const durationMs = tries.reduce((total, each) => total + (each.durationMs ?? 0), 0);
  const tellsHealth = leased.once !== 'test';

  if (succeeded(last)) {
    const counts = attemptSums(destination.id, durationMs, leased.counted ? 'redelivered' : 'delivered');
    finish(store, leased, { ...columns, status: 'delivered' }, now, counts);
    deliveredAt(store).set(destination.id, now);
    if (tellsHealth) noteSuccess(store, destination, now);
    return;
  }
  count(store, attemptSums(destination.id, durationMs, 'failed'), now);
  const reason = describe(main);
  const firstTriedAt = leased.firstTriedAt ?? attempt.startsAt;
  const failure = { status: statusOf(main), error: reason, firstTriedAt, previousAt: leased.triedAt };
  if (tellsHealth) noteFailure(store, destination, failure, now);

  const waitSeconds = Math.max(...tries.map((each) => each.retryAfterSeconds ?? 0));
  const notBefore = Math.ceil(now + Math.min(waitSeconds, deliveryLimits.retryAfterSeconds) * SECOND_MS);
  const job = { ...leased, trigger: 'retry', triedAt: now, notBefore, firstTriedAt, postponements: 0 } as const;

  const { permanentStatuses } = formats[destination.format];
  const retried = (status: number | null) =>
    isRetried(destination.retry, status) && !permanentStatuses.includes(status ?? 0);
  if (!tries.map(statusOf).some(retried)) return fail(store, job, 'not_retried', reason, columns, now);

  // A probe or a recovery that took the job ahead of its turn spends none of its retries.
  const resumeAt = leased.lease?.resumeAt;
  if (resumeAt !== undefined) return waitAgain(store, job, resumeAt, reason, columns, now);

  const dueAt = nextRetryAt(destination.retry, job, now, Math.random());
  if (dueAt === null) return fail(store, job, 'exhausted', reason, columns, now);
  waitAgain(store, { ...job, retriesSpent: job.retriesSpent + 1 }, dueAt, reason, columns, now);
}

type DeliverySettlement = Extract<Settlement, { kind: 'delivery' }>;

/** The lease had expired. The truth replaces "unknown", but decides only if nothing has happened since. */
function settleLate(store: Store, job: Job | undefined, { ticket, attempt, result }: DeliverySettlement, now: number) {
  const delivery = deliveryAt(store, ticket);
  const last = result.outcome === 'tried' ? result.tries.at(-1) : undefined;
  if (!delivery || result.outcome !== 'tried' || !last || attempt.number > delivery.attempts) return;
  const changes = replaceAttempt(store, ticket, attempt, result.tries);
  if (attempt.number < delivery.attempts) {
    const { firstAttempt } = changes;
    if (firstAttempt) updateDelivery(store, ticket, { firstAttempt }, now);
    return;
  }
  const undecided = job?.state === 'waiting' && job.firstNumber <= attempt.number;
  if (!undecided || !succeeded(last)) return updateDelivery(store, ticket, changes, now);
  const counts = attemptSums(job.target, last.durationMs ?? 0, job.counted ? 'redelivered' : 'delivered');
  finish(store, job, { ...changes, status: 'delivered' }, now, counts);
  if (result.chain) createChain(store, job, result.chain, now);
}

/** The destination was deleted during the attempt. The attempt is still recorded, and a success still counts. */
export function settleAfterDeletion(store: Store, { ticket, attempt, result }: DeliverySettlement, now: number) {
  const delivery = deliveryAt(store, ticket);
  if (!delivery || result.outcome !== 'tried' || attempt.number !== delivery.attempts + 1) return;
  const changes = recordAttempt(store, ticket, attempt, result.tries);
  const delivered = { status: 'delivered', cause: null, reason: null, finishedAt: now } as const;
  const success = result.tries.some(succeeded);
  const counts = attemptSums(
    delivery.destinationId,
    result.tries.at(-1)?.durationMs ?? 0,
    success ? 'delivered' : 'failed',
  );
  updateDelivery(store, ticket, { ...changes, ...(success && delivered) }, now, { counts });
}

export function settleDelivery(
  store: Store,
  destination: SealedDestination,
  settlement: DeliverySettlement,
  now: number,
) {
  const { ticket, attempt, result } = settlement;
  const job = jobAt(store, ticket);
  if (job?.lease?.token !== ticket.token) return settleLate(store, job, settlement, now);

  switch (result.outcome) {
    case 'tried':
      if (result.chain) createChain(store, job, result.chain, now);
      return settleTried(store, job, destination, attempt, result.tries, now);
    case 'unsendable': {
      const columns = recordAttempt(store, job, attempt, [noTry(destination.url, result.reason)]);
      return fail(store, job, 'unsendable', result.reason, columns, now);
    }
    case 'postponed': {
      const dueAt = job.lease.resumeAt ?? now + backoffMs(job.postponements);
      return waitAgain(store, { ...job, postponements: job.postponements + 1 }, dueAt, result.reason, {}, now);
    }
  }
}

/** An expired lease is an attempt of unknown result. It spends no retry, and the circuit ignores it. */
export function expireLeases(store: Store, now: number, stoppedAt: number) {
  for (const destination of settingsOf(store).destinations) {
    if (stoppedAt > 0 && stateOf(store, destination.id).healthProbeUntil)
      changeState(store, destination.id, { healthProbeUntil: undefined });
    for (const leased of lostJobs(store, destination.id, now, stoppedAt)) {
      const { lease, lostLeases } = leased;
      if (!lease) throw new Error('A leased job has no lease.');
      const columns = recordAttempt(store, leased, lease, [noTry(destination.url, LOST)]);
      const job = { ...leased, trigger: 'retry', triedAt: lease.startsAt, lostLeases: lostLeases + 1 } as const;
      // An event that brings its runner down every time must not do so for ever.
      if (job.lostLeases >= runnerLimits.lostAttempts) fail(store, job, 'exhausted', LOST, columns, now);
      else
        waitAgain(store, job, lease.resumeAt ?? now + (lostLeases < 3 ? 0 : backoffMs(lostLeases)), LOST, columns, now);
    }
  }
}
