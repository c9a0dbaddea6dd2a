// A deployment with the queues and classes of 0.2.0 is upgraded. Each test goes on from the one before.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startReceiver } from '../support/receiver.ts';
import { send } from '../support/scenario.ts';
import { type Cloudflare, startCloudflare } from './double/index.ts';
import { operator, someKeys } from './operator.ts';

const env = someKeys();
let cloudflare: Cloudflare;
let staging: Awaited<ReturnType<typeof operator>>;

const oldQueues = () => [...cloudflare.account.queues.keys()].filter((name) => /-(long|slow)$/.test(name));
const addQueue = (name: string, consumers = []) =>
  cloudflare.account.queues.set(name, { queue_id: crypto.randomUUID(), queue_name: name, consumers });
const settingsFile = () => join(staging.home, 'postern-staging.wrangler.toml');

async function dryRun() {
  const { stdout, output } = await staging.succeed('deploy --dry-run --json');
  return { output, deletions: JSON.parse(stdout).steps.filter((title) => title.startsWith('Delete')) };
}

beforeAll(async () => {
  cloudflare = await startCloudflare();
  staging = await operator(cloudflare, 'postern-staging');
  const file = join(staging.installed, 'wrangler.toml');
  const current = readFileSync(file, 'utf8');
  const earlier = parse(current);
  earlier.migrations.length = earlier.durable_objects.bindings.length = 1;
  for (const suffix of ['long', 'slow']) {
    earlier.queues.producers.push({ binding: `${suffix.toUpperCase()}_QUEUE`, queue: `postern-${suffix}` });
    earlier.queues.consumers.push({ queue: `postern-${suffix}` });
  }
  writeFileSync(file, stringify({ ...earlier, vars: { POSTERN_PRIVATE_TARGETS: '127.0.0.0/8' } }));
  await staging.succeed('deploy', { env });
  writeFileSync(file, current);
  addQueue('postern-slow', [{ type: 'worker', script: 'postern' }]);
});
afterAll(() => cloudflare.stop());

test('the plan shows the deletions, which wait until the new Worker answers', async () => {
  const { deletions, output } = await dryRun();
  expect(deletions).toEqual([
    'Delete the queue postern-staging-long and its consumer, which Postern no longer uses',
    'Delete the queue postern-staging-slow and its consumer, which Postern no longer uses',
  ]);
  expect(output).not.toContain('loses the bindings');

  cloudflare.account.rolloutStalls = true;
  const stalled = await staging.run('deploy --timeout 0');
  cloudflare.account.rolloutStalls = false;
  expect(stalled.output).toContain('still runs another deploy');
  expect(cloudflare.changes.filter((line) => line.startsWith('DELETE'))).toEqual([]);
});

test('an upgrade adds the runners, and deletes an old queue unless the settings name it', async () => {
  writeFileSync(
    settingsFile(),
    stringify({
      queues: {
        producers: [{ binding: 'LONG_QUEUE', delivery_delay: 1 }],
        consumers: [{ queue: 'postern-staging-slow', max_concurrency: 2 }],
      },
    }),
  );
  const { output } = await staging.succeed('deploy');
  expect(output).toContain('Postern no longer uses the queue postern-staging-slow. Remove it from your settings');
  expect(oldQueues()).toEqual(['postern-staging-slow', 'postern-slow']);
  expect(cloudflare.account.scripts.get('postern-staging')?.migrationTag).toBe('v2');

  // A retry needs the work queue and a runner.
  const receiver = await startReceiver((_, index) => (index === 0 ? 500 : 200));
  const destinations = [{ url: receiver.url, retry: { delaySeconds: 1 } }];
  const webhook = await staging.api(env.POSTERN_ADMIN_KEY).post('/webhooks', { name: 'orders', destinations });
  await send(webhook.url, { order: 1 });
  expect(await receiver.waitFor(2)).toMatchObject([{ text: '{"order":1}' }, { text: '{"order":1}' }]);
});

test("a queue that another Worker uses, or that no Worker uses, may be someone else's and stays", async () => {
  rmSync(settingsFile());
  addQueue('postern-staging-long');
  const { consumers } = cloudflare.account.queues.get('postern-staging-slow')!;
  consumers.push({ script: 'reports' });
  const { deletions, output } = await dryRun();
  consumers.pop();
  expect(deletions).toEqual([]);
  expect(output).toContain('npx wrangler queues delete postern-staging-long');
});

test('a queue that cannot be deleted does not fail the deploy, which says how to delete it', async () => {
  cloudflare.refusing = /^DELETE \/queues\/[^/]+$/;
  const { output } = await staging.succeed('deploy');
  expect(output).toMatch(/npx wrangler queues delete postern-staging-slow[^]*The double refuses this/);
  expect(cloudflare.account.queues.get('postern-staging-slow')?.consumers).toEqual([]);
});
