import { expect, test } from 'vitest';
import { usePostern } from '../support/index.ts';
import { relay } from '../support/scenario.ts';

const postern = usePostern();

test.each([
  ['the address is looked up', 100, 'DB', false],
  ['the address is looked up', 900_000, 'DB', false],
  ['the settings are fetched', 100_000, 'LEDGER', false],
  ['the body is stored', 2_000_000, 'BODIES', true],
])('a sender hangs up while %s: its %i bytes are delivered', async (_when, bytes, slow, warm) => {
  const { send, receiver, calls } = await relay(postern);
  if (warm) await send();
  await postern.idle();
  await postern.fault(slow, 'hang');
  expect((await send('x'.repeat(bytes), { 'x-test-hang-up': '1' })).status).toBe(499);
  await postern.heal();
  await postern.idle();
  expect((await calls())[0]).toMatchObject({ outcome: 'accepted', sizeBytes: bytes });
  expect(receiver.requests.at(-1).text).toHaveLength(bytes);
});
