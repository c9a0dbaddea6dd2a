import { resolve } from 'node:path';
import type { Command } from 'commander';
import { CliError } from '../errors.ts';
import { migrate } from '../runtime/migrate.ts';
import { startRuntime } from '../runtime/runtime.ts';
import { supplyCron } from '../serve/cron.ts';
import { claimDataFolder } from '../serve/data-folder.ts';
import { lookUpName } from '../serve/dns.ts';
import { readEnvironment } from '../serve/environment.ts';
import { loadKeys } from '../serve/keys.ts';
import { parseFolder, parseHeaderName, parseHost, parsePort, type ServeOptions } from '../serve/options.ts';
import { checkPort } from '../serve/port.ts';
import { stopRequest } from '../serve/stop-request.ts';
import { welcome } from '../serve/welcome.ts';
import { superviseWorkerd } from '../serve/workerd.ts';

const EXAMPLES = `
Examples:
  postern serve --port 9000 --data /var/lib/postern
  POSTERN_PUBLIC_URL=https://hooks.example.com postern serve --client-ip-header X-Forwarded-For`;

export const serve = (program: Command) =>
  program
    .command('serve')
    .description('Run Postern on this machine')
    .option('--port <number>', 'the port to listen on; 0 takes a free one', parsePort, 8787)
    .option('--host <address>', 'the address to listen on', parseHost, '127.0.0.1')
    .option('--data <folder>', 'where events, settings and keys are kept', parseFolder, '.postern')
    .option('--client-ip-header <name>', "the header in which your proxy gives the caller's address", parseHeaderName)
    .addHelpText('after', EXAMPLES)
    .action(run);

async function run(options: ServeOptions) {
  const { host, port } = options;
  const dataDir = resolve(options.data);
  const environment = readEnvironment(options, process.env);
  await claimDataFolder(dataDir);
  await checkPort(host, port);
  const variables = { ...environment.variables, ...loadKeys(dataDir, environment.variables) };

  // Whatever reads the output may go away, and the server must outlive it.
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners('error').on('error', () => {});

  const crash = new Promise<CliError>((settle) =>
    superviseWorkerd((signal, code) => {
      // Ctrl-C reaches workerd too, sometimes first.
      if (signal === 'SIGINT') return process.kill(process.pid, signal);
      settle(new CliError(`The Workers runtime stopped (${signal ?? `exit code ${code}`}). Start Postern again.`));
    }),
  );
  await migrate(dataDir);
  const runtime = await startRuntime({ ...environment, host, port, dataDir, variables, resolve: lookUpName, log });

  const stopCron = supplyCron(runtime);
  const stopped = stopRequest();
  console.log(welcome(runtime.url, dataDir, 'POSTERN_ADMIN_KEY' in environment.variables));

  const failure = await Promise.race([stopped, crash]);
  stopCron();
  await runtime.stop();
  if (failure) throw failure;
  console.log('Postern has stopped. Unfinished deliveries resume at the next start.');
}

function log({ level, message }: { level: string; message: string }) {
  if (level === 'error' || level === 'warn') console.error(message);
  else console.log(message);
}
