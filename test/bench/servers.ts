// Every Worker starts through the launcher's own runtime, each round on an empty folder.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../../cli/package-path.ts';
import { config } from '../../cli/runtime/config.ts';
import { migrate } from '../../cli/runtime/migrate.ts';
import { type RuntimeOptions, startRuntime } from '../../cli/runtime/runtime.ts';
import { readEnvironment } from '../../cli/serve/environment.ts';
import { bundleWorker } from '../../scripts/bundle.js';
import { apiClient } from '../support/api.ts';
import { startServe } from '../support/serve.ts';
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

export const FLOOR = 'test/bench/workers/floor.ts';

export const startFloor = async (defer: Defer, target: string) =>
  (await start(defer, { entry: FLOOR, variables: { SECRET, TARGET: target } })).url;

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

/** Writes an entry module that passes the built Worker, and each Durable Object class, through a file of `workers/`. */
export function wrappedIn(wrapper: 'counting' | 'production-limits', defer: Defer) {
  const entry = join(emptyFolder(defer), 'entry.js');
  const lines = [
    `import { wrapClass, wrapWorker } from ${JSON.stringify(packagePath(`test/bench/workers/${wrapper}.ts`))};`,
    `import * as built from ${JSON.stringify(packagePath(config.main))};`,
    'export default wrapWorker(built.default);',
    ...config.durable_objects.bindings.map(
      ({ name, class_name }) => `export const ${class_name} = wrapClass(built.${class_name}, '${name}');`,
    ),
  ];
  writeFileSync(entry, lines.join('\n'));
  return entry;
}

function clientOf(url: string) {
  const adminKey = keys.POSTERN_ADMIN_KEY;
  const client = apiClient({ url, adminKey });

  /** A webhook that verifies GitHub's signature. Whatever `destination` leaves out has its default. */
  async function addWebhook(destination?: object) {
    const verification = { provider: 'github', secret: SECRET };
    const webhook = await client.post('/webhooks', {
      name: `bench-${randomBytes(6).toString('hex')}`,
      verification,
      destinations: destination ? [destination] : [],
    });
    const setPaused = (paused: boolean) => client.patch(`/destinations/${webhook.destinations[0].id}`, { paused });
    return { ...webhook, setPaused };
  }

  /** A webhook with no destination, and a flow of Filter, Transform and HTTP Request. */
  async function addFlow(target: string) {
    const webhook = await addWebhook();
    const steps = {
      filter: { conditions: [{ path: 'payload.text', op: 'starts_with', value: 'x' }] },
      transform: { template: '{"id":{{payload.id}},"note":{{payload.text}}}' },
      http: { url: target },
    };
    const nodes = Object.entries(steps).map(([type, settings]) => ({ id: type, name: type, type, settings }));
    const edges = nodes.map(({ id }, index) => ({ from: nodes[index - 1]?.id ?? 'webhook', to: id }));
    await client.post(`/webhooks/${webhook.id}/flow`, { nodes, edges });
    return webhook;
  }
  return { ...client, url, adminKey, addWebhook, addFlow };
}

export type Postern = ReturnType<typeof clientOf>;

export async function startPostern(defer: Defer, { dataDir = emptyFolder(defer), ...options }: Options = {}) {
  await migrate(dataDir);
  return clientOf((await start(defer, { ...options, dataDir, variables: keys })).url);
}

/** The built `postern serve` in a process of its own, with its cron ticks. */
export async function startServeCommand(defer: Defer, dataDir: string) {
  const { url, stop, kill9 } = await startServe({ dataDir, env: keys });
  defer(stop);
  return { ...clientOf(url), stop, kill9 };
}
