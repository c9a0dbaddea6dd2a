// A delivery's first attempt is a column of its row. Later ones have rows of their own.
import { isoTime } from '../core/api/common.ts';
import type { Attempt, Try } from '../core/api/delivery.ts';
import type { DeliveryRef } from '../core/ids.ts';
import type { DeliveryChanges } from './deliveries.ts';
import type { AttemptStart } from './protocol.ts';
import type { Store } from './store.ts';

/** Gives the changes to the delivery, which the caller makes along with its own. The last try stands for the attempt. */
export function recordAttempt(
  store: Store,
  { seq, n }: DeliveryRef,
  { number, trigger, probe, startsAt }: AttemptStart,
  tries: readonly Try[],
): DeliveryChanges {
  const earlierTries = tries.map(({ url, statusCode, error, durationMs, responseBody }) => {
    return { url, statusCode, error, durationMs, responseBody };
  });
  const last = earlierTries.pop();
  if (!last) throw new Error('An attempt has at least one try.');
  const attempt: Attempt = { number, startedAt: isoTime(startsAt), trigger, probe, ...last, earlierTries };
  const record = JSON.stringify(attempt);
  const endedAt = tries.reduce((time, { durationMs }) => time + (durationMs ?? 0), startsAt);
  const changes = { attempts: number, triedAt: endedAt, lastStatusCode: last.statusCode };
  if (number === 1) return { ...changes, firstAttempt: record };
  store.put('attempts', { seq, n, number, record });
  return changes;
}

/** A first attempt from before the column has a row, which must not stay beside its new record. */
export function replaceAttempt(store: Store, ref: DeliveryRef, start: AttemptStart, tries: readonly Try[]) {
  store.run('DELETE FROM attempts WHERE seq = ? AND n = ? AND number = ?', ref.seq, ref.n, start.number);
  return recordAttempt(store, ref, start, tries);
}

/** Newest first. */
export function attemptsOf(store: Store, { seq, n }: DeliveryRef, limit: number, below = Number.MAX_SAFE_INTEGER) {
  const query = 'SELECT record FROM all_attempts WHERE seq = ? AND n = ? AND number < ? ORDER BY number DESC LIMIT ?';
  return store.all<{ record: string }>(query, seq, n, below, limit).map(({ record }) => JSON.parse(record) as Attempt);
}
