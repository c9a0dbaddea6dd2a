import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../cli/package-path.ts';
import { endWithTest, tempFolder } from '../support/lifetime.ts';

interface Options {
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
}

/** The built command, with no terminal and none of this shell's logins. */
export function spawnCommand(args: string[], { env, input = '' }: Options = {}) {
  const child = spawn(process.execPath, [packagePath('dist/cli.js'), ...args], {
    env: { PATH: process.env.PATH, XDG_CONFIG_HOME: tempFolder(), ...env },
  });
  const exited: Promise<number | null> = once(child, 'close').then(([code]) => code);
  const running = { out: '', err: '', exited, stop: () => (child.kill('SIGINT'), exited) };
  child.stdout.setEncoding('utf8').on('data', (text) => (running.out += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (running.err += text));
  child.stdin.on('error', () => {}).end(input);
  endWithTest(running.stop);
  return running;
}

export async function runCommand(args: string[], options?: Options) {
  const running = spawnCommand(args, options);
  const code = await running.exited;
  return { code, out: running.out, err: running.err };
}

export const asAdmin = ({ url, adminKey }: { url: string; adminKey: string }) => ({
  POSTERN_URL: url,
  POSTERN_API_KEY: adminKey,
});

export function fileWith(name: string, contents: string | Uint8Array) {
  const file = join(tempFolder(), name);
  writeFileSync(file, contents);
  return file;
}
