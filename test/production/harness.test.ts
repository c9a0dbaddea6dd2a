// Every test is held to production's limits. These show that each of them can be broken.
import { join } from 'node:path';
import { beforeAll, expect, inject, test } from 'vitest';
import { bundleWorker } from '../../scripts/bundle.js';
import { startReceiver, usePostern } from '../support/index.ts';
import { send } from '../support/scenario.ts';

const bundle = join(inject('scratch'), 'careless-worker.js');
beforeAll(() => bundleWorker('test/production/careless-worker.ts', bundle));
const postern = usePostern({ bundle });

async function breachesOf(deed: string, amount?: number, url?: string) {
  expect((await send(postern.url, { deed, amount, url })).status).toBe(200);
  return postern.takeBreaches();
}

test.for([
  ['connections', 6, 7, 'over 6 connections'],
  ['queries', 1000, 1001, 'over 1000 D1 queries'],
  ['subrequests', 10_000, 10_001, 'over 10000 subrequests'],
  ['value', 2_000_000, 2_000_002, 'over 2000000 bytes'],
] as const)('%s: %i passes, and %i does not', async ([deed, most, tooMany, words]) => {
  // Thousands of real calls would only take time.
  await postern.fault('DB', 'lose');
  await postern.fault('BODIES', 'lose');
  expect(await breachesOf(deed, most)).toEqual([]);
  expect(await breachesOf(deed, tooMany)).toEqual([expect.stringContaining(words)]);
  await postern.heal();
});

test('a request after the reply must time out within 30 s', async () => {
  const { url } = await startReceiver();
  expect(await breachesOf('afterReply', 30, url)).toEqual([]);
  expect(await breachesOf('afterReply', 40, url)).toEqual(['fetch: a request may outlast waitUntil']);
  await postern.idle();
});

test('a query may not read all of a table that grows, nor sort all of the log for a page', async () => {
  expect(await breachesOf('scan')).toEqual([expect.stringContaining('LOG: a scan of event_index')]);
  expect(await breachesOf('sort')).toEqual([expect.stringContaining('LOG: a sort')]);
});

test('an alarm may not be set for the time at which it is ringing', async () => {
  expect(await breachesOf('alarm')).toEqual([expect.stringContaining('ledger: an alarm')]);
});

test('the frozen clock moves with a wait, and not with work', async () => {
  await postern.freezeClock();
  expect((await send(postern.url, { deed: 'clock' })).body).toEqual({ movedInWork: false, movedInWait: true });
});

test('a breach that no test has taken is an error', async () => {
  await send(postern.url, { deed: 'connections', amount: 7 });
  await expect(postern.stop()).rejects.toThrow('This would fail on Cloudflare');
});
