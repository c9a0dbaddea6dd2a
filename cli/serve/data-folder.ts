import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { constants, existsSync, mkdirSync, openSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { CliError, codeOf, messageOf } from '../errors.ts';

const O_EXLOCK = 0x20;

const urlFile = (dataDir: string) => join(dataDir, 'serve.url');

export const saveUrl = (dataDir: string, url: string) => writeFileSync(urlFile(dataDir), `${url}\n`);

/** Where the folder's server last listened. */
export function savedUrl(dataDir: string): string {
  if (existsSync(urlFile(dataDir))) return readFileSync(urlFile(dataDir), 'utf8').trim();
  throw new CliError(`"postern serve" has not run on ${dataDir}.`, 'notFound');
}

/** The kernel holds the lock and frees it when this process ends in any way, so it can never be stale. */
async function lock(dataDir: string, pidFile: string) {
  if (process.platform === 'darwin') {
    openSync(pidFile, constants.O_CREAT | constants.O_NONBLOCK | O_EXLOCK, 0o600);
    return;
  }
  // Node cannot lock a file on Linux or Windows, but only one process can listen under a name.
  const namespace = process.platform === 'win32' ? '\\\\.\\pipe\\' : '\0';
  const name = `${namespace}postern-${createHash('sha256').update(realpathSync.native(dataDir)).digest('hex')}`;
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(name).unref(), 'listening');
}

/** Creates the folder and keeps it for this process: two servers on one folder would fire the same alarms. */
export async function claimDataFolder(dataDir: string) {
  const pidFile = join(dataDir, 'serve.pid');
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    await lock(dataDir, pidFile);
    writeFileSync(pidFile, `${process.pid}\n`);
  } catch (error) {
    if (codeOf(error) !== 'EADDRINUSE' && codeOf(error) !== 'EAGAIN') {
      throw new CliError(`Cannot use ${dataDir} as the data folder: ${messageOf(error)}`);
    }
    const pid = readFileSync(pidFile, { encoding: 'utf8', flag: 'a+' }).trim();
    throw new CliError(
      `The data folder ${dataDir} is in use by another Postern (process ${pid}). Stop it, or choose another with --data.`,
    );
  }
}
