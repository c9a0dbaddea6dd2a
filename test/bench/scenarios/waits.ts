// Long commands and jobs that a user waits for.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pMap from 'p-map';
import { packagePath } from '../../../cli/package-path.ts';
import { type Defer, msOf, type Scenario, type Settings } from '../compare.ts';
import { addWebhookWithHistory } from '../history.ts';
import { ratePerSecond } from '../rate.ts';
import { SECRET } from '../sender.ts';
import { emptyFolder, type Postern, startPostern } from '../servers.ts';
import { startTarget } from '../target.ts';

const POLL_MS = 100;

/** Runs the built command. Any exit code but 0 ends the benchmark. */
async function run({ url, adminKey }: Postern, args: string[], variables = {}) {
  const env = { ...variables, POSTERN_URL: url, POSTERN_API_KEY: adminKey };
  const command = [packagePath('dist/cli.js'), ...args];
  return (await promisify(execFile)(process.execPath, command, { env, maxBuffer: Infinity })).stdout;
}

async function startWithHistory(settings: Settings, defer: Defer) {
  const [target, postern] = [await startTarget(defer, settings.rateLatency), await startPostern(defer)];
  return { target, postern, webhook: await addWebhookWithHistory(postern, target, settings) };
}

async function timeEventsExport(settings: Settings, defer: Defer) {
  const { postern } = await startWithHistory(settings, defer);
  const ms = await msOf(async () => {
    const lines = (await run(postern, ['events', 'export'])).trimEnd().split('\n').length;
    if (lines !== settings.events) throw new Error(`${lines} of ${settings.events} events were exported.`);
  });
  return { 'exported/s': settings.events / (ms / 1000) };
}

async function timeQueueing(settings: Settings, defer: Defer) {
  const { target, postern, webhook } = await startWithHistory(settings, defer);
  const startedAt = performance.now();
  const { id } = await webhook.replayAll();
  while ((await postern.get(`/bulk-jobs/${id}`)).status === 'running') await sleep(POLL_MS);
  const queuedAt = performance.now();
  const arrivals = await target.timesOf(webhook.sent, 2);
  const seconds = (queuedAt - startedAt) / 1000;
  return {
    'queued/s': settings.events / seconds,
    'delivered/s while queueing': arrivals.filter((time) => time <= queuedAt).length / seconds,
    'delivered/s in all': ratePerSecond(arrivals, startedAt),
  };
}

async function timeSettingsFile({ events }: Settings, defer: Defer) {
  const [{ url }, postern] = [await startTarget(defer, 0), await startPostern(defer)];
  const add = () => postern.addWebhook({ url, signingSecret: SECRET });
  await pMap(Array.from({ length: Math.ceil(events / 10) }), add, { concurrency: 8 });
  const file = join(emptyFolder(defer), 'postern.yaml');
  const exportMs = await msOf(() => run(postern, ['export', '--output', file]));

  const secrets = [...readFileSync(file, 'utf8').matchAll(/\$\{(\w+)/g)].map(([, name]) => [name, SECRET]);
  const runApply = (...options: string[]) => run(postern, ['apply', file, ...options], Object.fromEntries(secrets));
  // Fails if there is anything to change.
  await runApply('--exit-code');
  return { 'export ms': exportMs, 'apply ms': await msOf(runApply) };
}

export const exportEvents: Scenario = {
  about: '`postern events export`, with bodies',
  subject: { name: 'Postern', round: timeEventsExport },
};

export const queueing: Scenario = {
  about: 'deliveries of a bulk replay that is still queueing them',
  subject: { name: 'Postern', round: timeQueueing },
};

export const apply: Scenario = {
  about: '`postern export`, and `apply` with no changes, for a tenth as many webhooks as --events',
  subject: { name: 'Postern', round: timeSettingsFile },
};
