import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startPostern } from '../support/index.ts';
import { relay, times } from '../support/scenario.ts';

const post = async (url: string) => (await fetch(url, { method: 'POST', body: '{}' })).status;

test('a cold call needs no D1: two trips to the ledger, and then one', async () => {
  const postern = await startPostern();
  const made = await postern.post('/webhooks', { name: 'orders' });
  const rotated = await postern.post(`/webhooks/${made.id}/rotate`, { graceSeconds: 600 });
  await postern.restart();
  await postern.fault('DB', 'fail');
  const trips = async (url: string) => {
    const before = await postern.calls('LEDGER');
    expect(await post(url)).toBe(200);
    return (await postern.calls('LEDGER')) - before;
  };
  expect([await trips(rotated.url), await trips(rotated.url), await trips(made.url)]).toEqual([2, 1, 2]);
  await postern.heal();
});

test("guesses reach no ledger and leave no trace, also with the key from an event's id", async () => {
  const postern = await startPostern();
  const { webhook } = await relay(postern);
  const token = webhook.url.split('/').at(-1);
  const files = () => readdirSync(join(postern.dataDir, 'do'), { recursive: true });
  const [filesBefore, callsBefore] = [files(), await postern.calls('LEDGER')];
  // The token with one character changed, at each place.
  const guesses = [...token].map((each, at) => token.slice(0, at) + (each === '0' ? '1' : '0') + token.slice(at + 1));
  const statuses = await Promise.all(guesses.map((guess) => post(`${postern.url}/api/in/${guess}`)));
  expect(new Set(statuses)).toEqual(new Set([404]));
  expect([files(), await postern.calls('LEDGER')]).toEqual([filesBefore, callsBefore]);
});

test('an address that was replaced stays dead, and a flood of calls to it spares D1', async () => {
  const postern = await startPostern();
  const made = await postern.post('/webhooks', { name: 'orders' });
  await postern.post(`/webhooks/${made.id}/rotate`, {});
  await postern.restart();
  expect(await post(made.url)).toBe(404);
  const before = await postern.calls('DB');
  expect(new Set(await times(20, () => post(made.url)))).toEqual(new Set([404]));
  expect(await postern.calls('DB')).toBe(before);
});
