// On a busy webhook, a first attempt's result travels with the next call to the ledger, which halves the calls.
// Requests share only plain data here. A promise that one request makes must never be awaited by another.
import { LRUCache } from 'lru-cache';
import type { Settlement } from '../../durable-objects/protocol.ts';
import { sleep } from '../sleep.ts';

export const NOT_SETTLED = 'A job was not settled, and will run again.';

/** How long a result waits for another call. A webhook counts as busy while its events come closer together. */
const WAIT_MS = 50;
/** Keeps a call far below the 32 MiB that it may hold. */
const MOST_RESULTS = 4;

interface Traffic {
  acceptedAt: number;
  busyUntil: number;
  unsent: Settlement[];
}

const traffic = new LRUCache<string, Traffic>({ max: 1000 });

/** `jobsWait` says that the ledger has jobs to hand over, so a result should go at once. */
export function noteAccepted(ledger: string, jobsWait: boolean, now: number) {
  const recent = traffic.get(ledger);
  if (!recent) return void traffic.set(ledger, { acceptedAt: now, busyUntil: 0, unsent: [] });
  recent.busyUntil = !jobsWait && now - recent.acceptedAt < WAIT_MS ? now + WAIT_MS : 0;
  recent.acceptedAt = now;
}

/** The caller must bring these to the ledger. */
export const takeUnsent = (ledger: string) => traffic.peek(ledger)?.unsent.splice(0, MOST_RESULTS) ?? [];

/** False if no other call took the result in time, so that the caller has to send it. */
export async function sendWithNextAccept(ledger: string, settlement: Settlement): Promise<boolean> {
  const recent = traffic.peek(ledger);
  if (!recent || Date.now() >= recent.busyUntil) return false;
  recent.unsent.push(settlement);
  await sleep(WAIT_MS);
  const place = recent.unsent.indexOf(settlement);
  if (place >= 0) recent.unsent.splice(place, 1);
  return place < 0;
}
