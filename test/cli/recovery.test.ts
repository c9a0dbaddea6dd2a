import { expect, test } from 'vitest';
import { usePostern } from '../support/index.ts';
import { relay, times } from '../support/scenario.ts';
import { commandsOn } from './command.ts';

const postern = usePostern();
const run = commandsOn(postern);

test('commands that send again say what recovery will add, and a deleted destination keeps its name', async () => {
  const { deliver, destination, webhook, change } = await relay(postern, {
    answer: 404,
    destination: { name: 'billing', retry: { maxRetries: 0 } },
  });
  expect((await run('destinations show', destination.id)).out).toContain('recovery also redelivers what failed');
  const [{ id, deliveries }] = await times(5, () => deliver());
  await change({ paused: true });
  const warning = 'billing is down. As soon as any attempt succeeds, recovery redelivers all 5 deliveries';

  expect((await run('deliveries show', deliveries[0].id)).out).toContain('Recovery redelivers it');
  const since = ['--attempted-since', '1h', '--dry-run'];
  expect(await run('dead-letters redeliver', '--webhook', webhook.id, ...since)).toMatchObject({
    out: expect.stringContaining('matches 5 deliveries'),
    err: expect.stringContaining(warning),
  });
  expect((await run('deliveries redeliver', deliveries[0].id)).err).toContain(warning);
  expect((await run('events replay', id)).err).toContain('all 4 deliveries');

  await run('destinations delete', destination.id, '--force', '--yes');
  expect((await run('events show', id)).out).toContain('billing (deleted)');
});
