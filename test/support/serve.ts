import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { packagePath } from '../../cli/package-path.ts';
import { keysFile } from '../../cli/serve/keys.ts';
import { apiClient } from './api.ts';
import { endWithTest, tempFolder } from './lifetime.ts';
import { until } from './until.ts';

interface Options {
  args?: string[];
  env?: Record<string, string>;
  dataDir?: string;
}

/** The built `postern serve` in a process group of its own, on a free port unless `args` name one. */
export function spawnServe({ args = [], env, dataDir = tempFolder() }: Options = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('POSTERN_'));
  const command = [packagePath('dist/cli.js'), 'serve', '--port', '0', '--data', dataDir, ...args];
  const child = spawn(process.execPath, command, { detached: true, env: { ...Object.fromEntries(inherited), ...env } });
  const pid = child.pid!;
  /** The exit code, or null after a signal. */
  const exited: Promise<number | null> = once(child, 'close').then(([code]) => code);
  const isRunning = () => child.exitCode === null && child.signalCode === null;

  function signalGroup(signal: NodeJS.Signals) {
    if (isRunning()) process.kill(-pid, signal);
    return exited;
  }

  const serve = {
    pid,
    dataDir,
    output: '',
    exited,
    isRunning,
    kill9: () => signalGroup('SIGKILL'),
    /** As Ctrl-C does. */
    stop: () => signalGroup('SIGINT'),
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (serve.output += chunk));
  endWithTest(serve.stop);
  return serve;
}

export async function startServe(options: Options = {}) {
  const serve = spawnServe(options);
  const printedUrl = () => /running at (\S+)\n/.exec(serve.output)?.[1];
  await until(() => printedUrl() || !serve.isRunning());
  const url = printedUrl();
  if (!url) throw new Error(`serve exited with ${await serve.exited}: ${serve.output}`);

  const adminKey: string =
    options.env?.POSTERN_ADMIN_KEY ?? parseEnv(readFileSync(keysFile(serve.dataDir), 'utf8')).POSTERN_ADMIN_KEY;
  return Object.assign(serve, { url, adminKey }, apiClient({ url, adminKey }));
}
