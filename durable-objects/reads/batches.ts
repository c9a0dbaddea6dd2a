// Several events for one call. A reply ends early at a limit, and the Worker asks again for the rest.
import type { Event } from '../../core/api/event.ts';
import { searchLimits } from '../../core/limits.ts';
import type { Body, StoredArrival } from '../protocol.ts';
import { readArrival } from '../tables/arrivals.ts';
import type { Database } from '../tables/database.ts';
import { viewEvent } from './events.ts';

export interface EventWithBody {
  event: Event;
  body: Body | null;
}

const inlineBytes = (body: Body | null) => (body && 'bytes' in body ? body.bytes.length : 0);

/** What `read` gives for the first of `seqs`, and at least for one. Undefined stands for an event that is gone. */
function readBatch<T>(seqs: readonly number[], read: (seq: number) => T | undefined, sizeOf: (item: T) => number) {
  const items: (T | undefined)[] = [];
  let bytes = 0;
  for (const seq of seqs.slice(0, searchLimits.batchEvents)) {
    const item = read(seq);
    items.push(item);
    if (item) bytes += sizeOf(item);
    if (bytes >= searchLimits.batchBytes) break;
  }
  return { items, bytes };
}

export const readArrivals = (db: Database, seqs: readonly number[]) =>
  readBatch<StoredArrival>(
    seqs,
    (seq) => readArrival(db, seq),
    ({ body, ...request }) => inlineBytes(body) + JSON.stringify(request).length,
  ).items;

export const readEventsWithBodies = (db: Database, seqs: readonly number[], now: number) =>
  readBatch<EventWithBody>(
    seqs,
    (seq) => {
      const event = viewEvent(db, seq, now);
      return event && { event, body: readArrival(db, seq)?.body ?? null };
    },
    ({ event, body }) => inlineBytes(body) + JSON.stringify(event).length,
  );
