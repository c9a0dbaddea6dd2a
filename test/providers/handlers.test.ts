import { afterEach, expect, test, vi } from 'vitest';
import { HOUR_MS } from '../../core/units.ts';
import { startReceiver, usePostern } from '../support/index.ts';
import { hasSdk, sdkAccepts } from './sdks.ts';
import { senders, signedBy } from './senders.ts';

const postern = usePostern();
afterEach(() => void vi.useRealTimers());

test.each(senders.filter(hasSdk))('a handler with the SDK for $name accepts deliveries', async (sender) => {
  const receiver = await startReceiver((_request, index) => (index === 0 ? 500 : 200));
  const keys = sender.keys();
  const { url } = await postern.post('/webhooks', {
    name: 'shop',
    verification: { provider: sender.provider, secret: keys.secret },
    destinations: [{ url: `${receiver.url}/hooks?tenant=7`, retry: { strategy: 'linear', delaySeconds: 3600 } }],
  });

  /** The SDK reads the clock, which is put at the Worker's time before the attempt. */
  async function accepted(attempt, now) {
    const { url: path, headers, text } = (await receiver.waitFor(attempt)).at(-1);
    vi.useFakeTimers({ now, toFake: ['Date'] });
    const verdict = await sdkAccepts(sender.provider, keys.secret, { url: receiver.url + path, headers, body: text });
    vi.useRealTimers();
    return verdict;
  }

  const sentAt = postern.now();
  const { url: address, ...request } = await signedBy(sender, keys, url, sentAt);
  expect((await fetch(address, { method: 'POST', ...request })).status).toBe(200);
  expect(await accepted(1, sentAt)).toBe(true);

  await postern.idle();
  const retriedAt = postern.now() + 2 * HOUR_MS;
  await postern.advance(2 * HOUR_MS);
  // Linear's time is in the body, which is never changed.
  expect(await accepted(2, retriedAt)).toBe(sender.provider !== 'linear');
});
