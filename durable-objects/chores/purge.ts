// Closes the deliveries of a deleted destination, and removes the history of a deleted webhook.
import { deadLetters, deliveryAt, updateDelivery } from '../deliveries.ts';
import { countBacklog, endJob, jobsOf, leasedJobs } from '../jobs/table.ts';
import { settingsSlot } from '../settings.ts';
import { stateSlot } from '../store.ts';
import type { Chore } from './chore.ts';
import { purgeLog } from './log-writer.ts';

const BATCH_ROWS = 1000;

/** Deleted destinations that may still have jobs or dead letters. */
export const closingSlot = stateSlot<string[]>('closing', []);

const CANCELLED = { status: 'cancelled', cause: 'destination_deleted', reason: 'the destination was deleted' } as const;

export const closingDestinations: Chore = {
  name: "Closing a deleted destination's deliveries",
  dueAt: (store) => (closingSlot.get(store).length > 0 ? 0 : null),
  run: (store, now) =>
    store.transaction(() => {
      const [id = '', ...others] = closingSlot.get(store);
      const waiting = jobsOf(store, id, BATCH_ROWS);
      for (const job of waiting.length > 0 ? waiting : [...leasedJobs(store, id).values()]) {
        endJob(store, job, now);
        if (deliveryAt(store, job)?.status === 'pending')
          updateDelivery(store, job, { ...CANCELLED, finishedAt: now }, now);
      }
      // These stay failed, but are no dead letters any more, since they cannot be redelivered.
      const failed = deadLetters(store, id, BATCH_ROWS);
      for (const delivery of failed) updateDelivery(store, delivery, { cause: CANCELLED.cause }, now);
      if (failed.length < BATCH_ROWS && countBacklog(store, id, 1) + leasedJobs(store, id).size === 0)
        closingSlot.set(store, others);
    }),
};

/** The log and R2 are purged twice, some time apart, for the sake of writes that were under way at the deletion. */
export const webhookPurgeSlot = stateSlot<{ dueAt: number; last: boolean } | null>('webhookPurge', null);

const SECOND_PURGE_AFTER_MS = 5 * 60_000;

export const purgingWebhook: Chore = {
  name: 'Purging a deleted webhook',
  dueAt: (store) => webhookPurgeSlot.get(store)?.dueAt ?? null,
  async run(store, now) {
    const tombstone = settingsSlot.get(store);
    const purge = webhookPurgeSlot.get(store);
    if (!tombstone || !purge) return;
    const logHasMore = await purgeLog(store.env.LOG, tombstone.webhookId);
    const { objects, truncated } = await store.env.BODIES.list({ prefix: `${tombstone.ledger}/` });
    if (objects.length > 0) await store.env.BODIES.delete(objects.map(({ key }) => key));
    if (logHasMore || truncated) return;
    if (purge.last) return webhookPurgeSlot.set(store, null);

    await store.wipe();
    store.migrate();
    settingsSlot.set(store, tombstone);
    webhookPurgeSlot.set(store, { dueAt: now + SECOND_PURGE_AFTER_MS, last: true });
  },
};
