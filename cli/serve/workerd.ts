import { type ChildProcess, spawn } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { basename } from 'node:path';

/** The shell waits on a pipe that closes when this process ends, even by `kill -9`. */
function killWithUs(workerd: ChildProcess) {
  // Windows ends a process's children by itself.
  if (process.platform === 'win32') return;
  const guard = spawn('/bin/sh', ['-c', `read line; kill -9 ${workerd.pid}`], { stdio: ['pipe', 'ignore', 'ignore'] });
  workerd.once('exit', () => guard.kill());
}

/**
 * Ties every workerd that Miniflare starts from now on to this process: left alone, it would live on with the port and
 * the data. Miniflare does not hand out the process, so this learns of it from Node.
 */
export function superviseWorkerd(onExit: (signal: NodeJS.Signals | null, code: number | null) => void) {
  subscribe('child_process', (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once('spawn', () => {
      if (!basename(child.spawnfile).startsWith('workerd')) return;
      killWithUs(child);
      child.once('exit', (code, signal) => {
        if (!child.killed) onExit(signal, code);
      });
    });
  });
}
