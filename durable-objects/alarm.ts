// The one alarm of a ledger. Every write arms it soon, and each run works out afresh when it is next needed.
import { MINUTE_MS, SECOND_MS } from '../core/units.ts';
import type { Chore } from './chores/chore.ts';
import { expiringKeys } from './chores/dedup-keys.ts';
import { discardedObjects, orphanedObjects } from './chores/objects.ts';
import { expiringJobs, redelivering } from './chores/outages.ts';
import { LOG_DELAY_MS, outbox } from './chores/outbox.ts';
import { closingDestinations, purgingWebhook } from './chores/purge.ts';
import { expiringDeliveries, expiringEvents } from './chores/retention.ts';
import { firingSchedules } from './chores/schedules.ts';
import { expireLeases } from './jobs/settle.ts';
import { writeJobs } from './jobs/unwritten.ts';
import { wakeRunners } from './jobs/wakeups.ts';
import { expireRunLeases } from './runs/progress.ts';
import { liveSettings } from './settings.ts';
import type { Store } from './store.ts';
import { storeTally } from './tally.ts';

const liveChores = [
  outbox,
  firingSchedules,
  redelivering,
  discardedObjects,
  closingDestinations,
  expiringJobs,
  expiringEvents,
  expiringDeliveries,
  expiringKeys,
  orphanedObjects,
];

/** A chore that has not come back by then is taken for dead, and started again. */
const CHORE_TIMEOUT_MS = 20 * SECOND_MS;
const AFTER_ERROR_MS = 5 * SECOND_MS;

export class Alarm {
  /** Unknown in a new instance, whose first write may therefore put off an earlier alarm by half a second. */
  #armedAt = Infinity;
  readonly #rests = new Map<Chore, { until: number; failures: number }>();

  constructor(
    private readonly store: Store,
    private readonly ctx: DurableObjectState,
  ) {}

  /** Call it with no `await` since the write, so that both commit together. */
  afterWrite(now: number) {
    this.#noLaterThan(
      Math.min(now + LOG_DELAY_MS, liveSettings(this.store) ? wakeRunners(this.store, now) : Infinity),
      now,
    );
  }

  /** Chores run beside it and are not waited for, so that a log or a bucket that hangs delays no retry. */
  ring(now: number, stoppedAt = 0) {
    if (!this.store.exists) return;
    this.#armedAt = Infinity;
    const times = [this.#guarded(() => this.#tendJobs(now, stoppedAt), now)];
    for (const chore of liveSettings(this.store) ? liveChores : [purgingWebhook]) {
      times.push(this.#guarded(() => this.#tend(chore, now), now));
    }
    this.#noLaterThan(Math.min(...times), now);
  }

  #guarded(work: () => number, now: number): number {
    try {
      return work();
    } catch (error) {
      console.error('A ledger could not tend its work, and will try again.', error);
      return now + AFTER_ERROR_MS;
    }
  }

  #tendJobs(now: number, stoppedAt: number): number {
    const { store } = this;
    if (!liveSettings(store)) return Infinity;
    store.transaction(() => {
      writeJobs(store);
      expireLeases(store, now, stoppedAt);
      expireRunLeases(store, now, stoppedAt);
    });
    // Only now are the counts of those expiries in the tally.
    store.transaction(() => storeTally(store, now));
    return wakeRunners(store, now);
  }

  #nextRunAt(chore: Chore): number {
    const dueAt = chore === purgingWebhook || liveSettings(this.store) ? chore.dueAt(this.store) : null;
    return Math.max(dueAt ?? Infinity, this.#rests.get(chore)?.until ?? 0);
  }

  #tend(chore: Chore, now: number): number {
    const at = this.#nextRunAt(chore);
    if (at > now) return at;
    this.ctx.waitUntil(this.#run(chore, now));
    return now + CHORE_TIMEOUT_MS;
  }

  async #run(chore: Chore, startedAt: number) {
    const failures = this.#rests.get(chore)?.failures ?? 0;
    this.#rests.set(chore, { until: startedAt + CHORE_TIMEOUT_MS, failures });
    try {
      await chore.run(this.store, startedAt);
      this.#rests.delete(chore);
    } catch (error) {
      console.error(`${chore.name} failed, and will be tried again.`, error);
      const restMs = Math.min(2 ** failures * SECOND_MS, MINUTE_MS);
      this.#rests.set(chore, { until: Date.now() + restMs, failures: failures + 1 });
    }
    const now = Date.now();
    // Wiping a ledger takes its alarm too.
    if (chore === purgingWebhook) this.#armedAt = Infinity;
    // Any chore but the outbox may have left something for the others.
    if (chore !== outbox) this.afterWrite(now);
    this.#noLaterThan(this.#nextRunAt(chore), now);
  }

  #noLaterThan(time: number, now: number) {
    const lost = this.#armedAt < now - MINUTE_MS;
    if (time === Infinity || (this.#armedAt <= time && !lost)) return;
    // The clock stands still during an alarm, and one that is set for that same time would not ring.
    this.#armedAt = Math.max(time, now + 1);
    void this.store.storage.setAlarm(this.#armedAt);
  }
}
