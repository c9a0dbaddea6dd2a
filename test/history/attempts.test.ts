import { expect, test } from 'vitest';
import { deliveryLimits, searchLimits, settingsLimits } from '../../core/limits.ts';
import { usePostern } from '../support/index.ts';
import { NO_OUTAGE_HANDLING, relay, times } from '../support/scenario.ts';

const postern = usePostern();

test("an event whose attempts are more than a ledger's reply holds shows the newest of each delivery", async () => {
  const { deliver, event, destination, receiver, change } = await relay(postern, {
    answer: { status: 500, body: 'x'.repeat(deliveryLimits.replyBytes) },
    destination: { retry: { maxRetries: 0 }, ...NO_OUTAGE_HANDLING },
  });
  await change({ fallbackUrls: Array(settingsLimits.fallbackUrls).fill(receiver.url) });
  const { id } = await deliver();
  await times(24, () => postern.post(`/events/${id}/replay`, { destinationIds: [destination.id] }));
  await postern.idle();
  const made = searchLimits.attemptsShown;
  await postern.ledgerSql(
    `WITH RECURSIVE later (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM later WHERE i < ${made})
     INSERT INTO attempts SELECT seq, n, i, json_set(record, '$.number', i) FROM later, (
       SELECT seq, n, firstAttempt AS record FROM deliveries UNION ALL
       SELECT seq, value ->> 'n', value -> 'firstAttempt' FROM arrivals, json_each(arrivals.deliveries)
       WHERE value -> 'firstAttempt' NOTNULL)`,
  );

  const { deliveries } = await event(id);
  expect(deliveries.map(({ attempts }) => attempts.at(-1).number)).toEqual(Array(25).fill(made));
  const shown = deliveries.flatMap(({ attempts }) => attempts).map((attempt) => JSON.stringify(attempt).length);
  const bytes = shown.reduce((sum, each) => sum + each);
  expect(bytes).toBeLessThanOrEqual(searchLimits.attemptBytesShown);
  expect(bytes + deliveries.length * Math.max(...shown)).toBeGreaterThan(searchLimits.attemptBytesShown);
  expect((await postern.get(`/deliveries/${deliveries[0].id}`)).attempts).toHaveLength(made);
});
