import { expect, test } from 'vitest';
import { startReceiver, startServe } from '../support/index.ts';
import { send } from '../support/scenario.ts';

test('after a restart, work goes on without waiting for the leases of the last process', async () => {
  let hangs = true;
  const [first, receiver] = await Promise.all([startServe(), startReceiver(() => (hangs ? 'hang' : 200))]);
  // The lease would outlast the test.
  const destination = { url: receiver.url, orderingKey: '{{payload.order}}', timeoutSeconds: 120 };
  const { url } = await first.post('/webhooks', { name: 'orders', destinations: [destination] });
  const sent = [await send(url, { order: 1, step: 'paid' }), await send(url, { order: 1, step: 'shipped' })];
  await receiver.waitFor(1);
  await first.stop();

  hangs = false;
  await startServe({ dataDir: first.dataDir });
  const [paid, shipped] = sent.map(({ eventId }) => eventId);
  expect((await receiver.waitFor(3)).map(({ headers }) => headers['postern-event-id'])).toEqual([paid, paid, shipped]);
});
