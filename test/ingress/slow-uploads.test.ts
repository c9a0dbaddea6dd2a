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

/** Sends all but the last byte. That is more than sockets buffer, so the Worker has taken room for it by then. */
async function begin(url: string, body: Buffer, declared: boolean) {
  const headers = declared ? { 'content-length': body.length } : {};
  const call = request(url, { method: 'POST', headers, agent: false });
  call.on('error', () => {});
  onTestFinished(() => void call.destroy());
  const answer = once(call, 'response');
  answer.catch(() => {});
  await new Promise((written) => call.write(body.subarray(0, -1), written));
  return async () => {
    call.end(body.subarray(-1));
    return (await answer)[0].statusCode;
  };
}

test.each([true, false])('a slow upload keeps out no other webhook (length declared: %s)', async (declared) => {
  const slow = await relay(postern, { webhook: { maxBodyBytes: 25 * MiB } });
  const other = await relay(postern);
  // Its room is the whole pool.
  const body = randomBytes(22 * MiB);
  const objects = await postern.objects();
  const end = await begin(slow.webhook.url, body, declared);

  expect((await other.send('x'.repeat(MiB))).status).toBe(200);
  expect(await end()).toBe(200);
  await until(() => slow.receiver.requests.length > 0);
  expect(hashOf(slow.receiver.requests[0].body)).toBe(hashOf(body));
  expect(await postern.objects()).toHaveLength(objects.length + 2);
});

test('a slow upload that has to leave memory gets 503 if R2 fails', async () => {
  const slow = await relay(postern, { webhook: { maxBodyBytes: 25 * MiB } });
  const other = await relay(postern);
  const end = await begin(slow.webhook.url, randomBytes(22 * MiB), true);
  await postern.fault('BODIES', 'fail', { method: 'put', times: 1 });
  expect((await other.send('x'.repeat(MiB))).status).toBe(200);
  expect(await end()).toBe(503);
});
