// A ledger migrates as it starts, in one transaction and within 30 s of CPU, however much history it holds.
import { expect, test } from 'vitest';
import { startPostern, until } from '../support/index.ts';
import { relay, SECOND } from '../support/scenario.ts';

const BACK_TO_FIRST_SCHEMA = `
  INSERT INTO attempts SELECT seq, n, 1, firstAttempt FROM deliveries WHERE firstAttempt IS NOT NULL;
  DROP VIEW all_attempts;
  DROP TABLE deleted_destinations;
  ALTER TABLE deliveries DROP COLUMN firstAttempt;
  UPDATE state SET value = '1' WHERE name = 'schema'`;

test("first attempts from before their column stay where they are, and a late result replaces one's row", async () => {
  const postern = await startPostern();
  const { send, receiver, delivery, destination, change } = await relay(postern);
  await postern.fault('LEDGER', 'fail', { method: 'settle' });
  const { eventId } = await send();
  await receiver.waitFor(1);
  await change({ paused: true });
  await postern.idle();
  await postern.advance(30 * SECOND);
  await until(async () => (await delivery(eventId)).attemptCount === 1);

  await postern.ledgerSql(BACK_TO_FIRST_SCHEMA);
  const rows = await postern.ledgerSql('SELECT * FROM attempts');
  await postern.restart();
  expect((await delivery(eventId)).attempts).toMatchObject([{ number: 1, statusCode: null }]);
  expect(await postern.ledgerSql('SELECT * FROM attempts')).toEqual(rows);

  const [{ seq, n }] = rows;
  const settlement = {
    kind: 'delivery',
    ticket: { seq, n, token: 'first' },
    destinationId: destination.id,
    attempt: { number: 1, trigger: 'initial', probe: false, startsAt: postern.now() },
    result: { outcome: 'tried', tries: [{ url: receiver.url, statusCode: 200, error: null, durationMs: 1 }] },
  };
  await postern.askLedgers('settle', settlement, { jobs: 0, withinMs: 0 });
  expect(await delivery(eventId)).toMatchObject({ status: 'delivered', attempts: [{ number: 1, statusCode: 200 }] });
});
