import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { MiB } from '../../core/units.ts';
import { usePostern } from '../support/index.ts';
import { relay } from '../support/scenario.ts';
import { until } from '../support/until.ts';

const postern = usePostern();

const hashOf = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

/** Sends two MiB, which is far enough ahead of the least pace to pause for half a minute. */
async function begin(url: string, body: Buffer, declared: boolean) {
  const headers = declared ? { 'content-length': body.length } : {};
  const call = request(url, { method: 'POST', headers, agent: false });
  call.on('error', () => {});
  onTestFinished(() => void call.destroy());
  const answer = once(call, 'response');
  answer.catch(() => {});
  call.write(body.subarray(0, 2 * MiB));
  return async () => {
    call.end(body.subarray(2 * MiB));
    return (await answer)[0].statusCode;
  };
}

test.each([true, false])('a slow upload keeps out no other webhook (length declared: %s)', async (declared) => {
  const slow = await relay(postern, { webhook: { maxBodyBytes: 25 * MiB } });
  const other = await relay(postern);
  // Room for either takes the whole pool.
  const body = randomBytes(declared ? 22 * MiB : 3 * MiB);
  const [objects, r2Calls] = [await postern.objects(), await postern.calls('BODIES')];
  const end = await begin(slow.webhook.url, body, declared);
  await until(async () => (await postern.calls('BODIES')) > r2Calls);

  expect((await other.send('x'.repeat(MiB))).status).toBe(200);
  expect(await end()).toBe(200);
  await until(() => slow.receiver.requests.length > 0);
  expect(hashOf(slow.receiver.requests[0].body)).toBe(hashOf(body));
  expect(await postern.objects()).toHaveLength(objects.length + 2);
});

test('a slow upload gets 503 while R2 is down', async () => {
  const { webhook } = await relay(postern);
  await postern.fault('BODIES', 'fail');
  onTestFinished(() => postern.heal());
  const r2Calls = await postern.calls('BODIES');
  const end = await begin(webhook.url, randomBytes(3 * MiB), true);
  await until(async () => (await postern.calls('BODIES')) > r2Calls);
  expect(await end()).toBe(503);
});
