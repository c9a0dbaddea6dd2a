// A rollup stands in for a busy span's rows, so every count must be the same with it as without.
import { expect, test } from 'vitest';
import { startPostern } from '../support/index.ts';
import { HOUR, MINUTE, NO_OUTAGE_HANDLING, pass, relay, SECOND, times } from '../support/scenario.ts';

test('busy minutes and hours get rollups, which follow late rows, erasures and deleted webhooks', async () => {
  const postern = await startPostern({ startAt: Date.UTC(2030, 0, 1, 0, 10) });
  const busy = await relay(postern, {
    answer: ({ text }) => (text.includes('bad') ? 500 : 200),
    destination: { retry: { maxRetries: 0 }, ...NO_OUTAGE_HANDLING },
  });
  const quiet = await relay(postern);
  const counts = async (query = '') => {
    await pass(postern, SECOND);
    const totals = await times(
      2,
      async (index) => (await postern.get(`/stats?intervalSeconds=${[60, 3600][index]}&${query}`)).total,
    );
    expect(totals[0]).toEqual(totals[1]);
    return [totals[0].accepted, totals[0].attempts, totals[0].delivered];
  };
  const rollups = async () =>
    (await postern.d1('LOG', 'SELECT span_ms FROM count_rollups ORDER BY 1')).map(({ span_ms }) => span_ms);

  await quiet.deliver();
  const sent = await times(60, (index) => busy.send({ kind: index < 5 ? 'bad' : 'good' }));
  await pass(postern, SECOND);
  expect([await counts(), await rollups()]).toEqual([[61, 61, 56], []]);

  await pass(postern, HOUR);
  await busy.deliver();
  expect([await counts(), await rollups()]).toEqual([
    [62, 62, 57],
    [MINUTE, MINUTE, HOUR, HOUR],
  ]);
  expect(await counts(`webhookId=${busy.webhook.id}`)).toEqual([61, 61, 56]);

  await postern.advance(-HOUR - 2 * SECOND);
  const late = await relay(postern);
  await late.deliver();
  await late.deliver({}, { 'idempotency-key': 'k' });
  await late.deliver({}, { 'idempotency-key': 'k' });
  await postern.advance(HOUR + MINUTE);
  expect(await counts()).toEqual([64, 64, 59]);
  expect((await postern.get('/stats')).total.deduplicated).toBe(1);

  await postern.delete(`/events/${sent[59].eventId}`);
  expect(await counts()).toEqual([63, 63, 58]);
  await postern.delete(`/webhooks/${busy.webhook.id}?force=true`);
  await pass(postern, 5 * SECOND, SECOND);
  expect([await counts(), await rollups()]).toEqual([
    [3, 3, 3],
    [MINUTE, HOUR],
  ]);
});
