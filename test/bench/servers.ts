// Both sides start through the launcher's own runtime, each round on an empty folder.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrate } from '../../cli/runtime/migrate.ts';
import { type RuntimeOptions, startRuntime } from '../../cli/runtime/runtime.ts';
import { readEnvironment } from '../../cli/serve/environment.ts';
import { bundleWorker } from '../../scripts/bundle.js';
import { apiClient } from '../support/api.ts';
import type { Defer } from './compare.ts';
import { SECRET } from './sender.ts';

const host = '127.0.0.1';

function emptyFolder(defer: Defer) {
  const folder = mkdtempSync(join(tmpdir(), 'postern-bench-'));
  defer(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function start(defer: Defer, options: Pick<RuntimeOptions, 'dataDir' | 'variables' | 'bundle'>) {
  const environment = readEnvironment({ host }, {});
  const runtime = await startRuntime({
    ...environment,
    ...options,
    variables: { ...environment.variables, ...options.variables },
    host,
    port: 0,
    resolve: () => [],
    log: ({ message }) => console.error(message),
  });
  defer(runtime.stop);
  return runtime.url;
}

export async function startFloor(defer: Defer, target: string) {
  const dataDir = emptyFolder(defer);
  const bundle = join(dataDir, 'floor.js');
  await bundleWorker('test/bench/floor-worker.ts', bundle);
  return start(defer, { dataDir, bundle, variables: { SECRET, TARGET: target } });
}

export async function startPostern(defer: Defer) {
  const dataDir = emptyFolder(defer);
  await migrate(dataDir);
  const adminKey = randomBytes(32).toString('base64url');
  const variables = { POSTERN_ADMIN_KEY: adminKey, POSTERN_MASTER_KEY: randomBytes(32).toString('base64url') };
  const client = apiClient({ url: await start(defer, { dataDir, variables }), adminKey });

  /** A webhook that verifies GitHub's signature. Whatever `destination` leaves out has its default. */
  async function addWebhook(destination: object) {
    const verification = { provider: 'github', secret: SECRET };
    const webhook = await client.post('/webhooks', { name: 'bench', verification, destinations: [destination] });
    const setPaused = (paused: boolean) => client.patch(`/destinations/${webhook.destinations[0].id}`, { paused });
    return { url: webhook.url as string, setPaused };
  }
  return { addWebhook };
}
