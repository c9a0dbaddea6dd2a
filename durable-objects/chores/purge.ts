// Closes the deliveries of a deleted destination, and removes the history of a deleted webhook.
import { DELIVERY_COLUMNS, type DeliveryRow, updateDelivery } from '../deliveries.ts';
import { settingsSlot } from '../settings.ts';
import { stateSlot } from '../store.ts';
import type { Chore } from './chore.ts';
import { purgeLog } from './log-writer.ts';

const BATCH_ROWS = 1000;

export const purgeSlot = stateSlot<{ destinationIds: string[]; after: [seq: number, n: number] }>('purge', {
  destinationIds: [],
  after: [0, 0],
});

const CANCELLED = { status: 'cancelled', cause: 'destination_deleted', reason: 'the destination was deleted' } as const;

export const closingDestinations: Chore = {
  name: "Closing a deleted destination's deliveries",
  dueAt: (store) => (purgeSlot.get(store).destinationIds.length > 0 ? 0 : null),
  run: (store, now) =>
    store.transaction(() => {
      const { destinationIds, after } = purgeSlot.get(store);
      const query = `SELECT ${DELIVERY_COLUMNS} FROM deliveries WHERE (seq, n) > (?, ?) ORDER BY seq, n LIMIT ?`;
      const rows = store.all<DeliveryRow>(query, ...after, BATCH_ROWS);
      for (const row of rows.filter(({ destinationId }) => destinationIds.includes(destinationId))) {
        if (row.status === 'pending') updateDelivery(store, row, { ...CANCELLED, finishedAt: now }, now);
        // It stays failed, but is no dead letter any more, since it cannot be redelivered.
        if (row.status === 'failed' && row.cause !== 'test')
          updateDelivery(store, row, { cause: CANCELLED.cause }, now);
      }
      const last = rows[BATCH_ROWS - 1];
      purgeSlot.set(
        store,
        last ? { destinationIds, after: [last.seq, last.n] } : { destinationIds: [], after: [0, 0] },
      );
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
