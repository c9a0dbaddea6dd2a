// Every Worker starts through the launcher's own runtime, each round on an empty folder.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrate } from '../../cli/runtime/migrate.ts';
import { type RuntimeOptions, startRuntime } from '../../cli/runtime/runtime.ts';
import { readEnvironment } from '../../cli/serve/environment.ts';
import { bundleWorker } from '../../scripts/bundle.js';
import { apiClient } from '../support/api.ts';
import { until } from '../support/until.ts';
import type { Defer } from './compare.ts';
import { SECRET } from './sender.ts';

const host = '127.0.0.1';

const keys = {
  POSTERN_ADMIN_KEY: randomBytes(32).toString('hex'),
  POSTERN_MASTER_KEY: randomBytes(32).toString('hex'),
};

export function emptyFolder(defer: Defer) {
  const folder = mkdtempSync(join(tmpdir(), 'postern-bench-'));
  defer(() => rmSync(folder, { recursive: true }));
  return folder;
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, host), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

interface Options extends Partial<Pick<RuntimeOptions, 'dataDir' | 'variables' | 'inspectorPort'>> {
  /** A Worker to run in place of the built one. */
  entry?: string;
}

async function start(defer: Defer, { entry, dataDir = emptyFolder(defer), ...options }: Options) {
  const environment = readEnvironment({ host }, {});
  const bundle = entry && join(emptyFolder(defer), 'worker.js');
  if (entry) await bundleWorker(entry, bundle);
  const runtime = await startRuntime({
    ...environment,
    ...options,
    variables: { ...environment.variables, ...options.variables },
    bundle,
    dataDir,
    host,
    port: 0,
    resolve: () => [],
    log: ({ message }) => console.error(message),
  });
  defer(runtime.stop);
  return runtime;
}

export const startFloor = async (defer: Defer, target: string) =>
  (await start(defer, { entry: 'test/bench/floor-worker.ts', variables: { SECRET, TARGET: target } })).url;

/** Debian's `webhook` package, which verifies the signature and runs curl. */
export async function startDebianWebhook(defer: Defer, target: string) {
  const hooks = join(emptyFolder(defer), 'hooks.json');
  const literal = (name: string) => ({ source: 'string', name });
  const hook = {
    id: 'bench',
    'execute-command': '/usr/bin/curl',
    'pass-arguments-to-command': [
      ...['--silent', '--noproxy', '*', target, '--data-raw'].map(literal),
      { source: 'raw-request-body' },
    ],
    'trigger-rule': {
      match: {
        type: 'payload-hmac-sha256',
        secret: SECRET,
        parameter: { source: 'header', name: 'X-Hub-Signature-256' },
      },
    },
  };
  writeFileSync(hooks, JSON.stringify([hook]));
  const port = await freePort();
  const server = spawn('webhook', ['-hooks', hooks, '-ip', host, '-port', String(port)], { stdio: 'ignore' });
  await once(server, 'spawn').catch(() => {
    throw new Error('This scenario needs the Debian package "webhook".');
  });
  defer(() => server.kill() && once(server, 'close'));
  await until(() => fetch(`http://${host}:${port}/`));
  return `http://${host}:${port}/hooks/bench`;
}

export type Postern = Awaited<ReturnType<typeof startPostern>>;

export async function startPostern(defer: Defer, { dataDir = emptyFolder(defer), ...options }: Options = {}) {
  await migrate(dataDir);
  const runtime = await start(defer, { ...options, dataDir, variables: keys });
  const { url } = runtime;
  const client = apiClient({ url, adminKey: keys.POSTERN_ADMIN_KEY });

  /** A webhook that verifies GitHub's signature. Whatever `destination` leaves out has its default. */
  async function addWebhook(destination?: object) {
    const verification = { provider: 'github', secret: SECRET };
    const webhook = await client.post('/webhooks', {
      name: 'bench',
      verification,
      destinations: destination ? [destination] : [],
    });
    const setPaused = (paused: boolean) => client.patch(`/destinations/${webhook.destinations[0].id}`, { paused });
    return { ...webhook, setPaused };
  }
  return { ...client, url, addWebhook, tick: () => runtime.cron('* * * * *', new Date()) };
}
