import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { toText } from '../core/bytes.ts';
import { CliError } from './errors.ts';

export interface Login {
  url: string;
  key: string;
  workspace?: string;
  organization?: string;
}

export const loginsFile = () =>
  join(process.env.XDG_CONFIG_HOME || process.env.APPDATA || join(homedir(), '.config'), 'postern', 'logins.json');

const isLogin = (value: Partial<Login> | null) => typeof value?.url === 'string' && typeof value.key === 'string';

/** One for each installation, the latest first. */
export function readLogins(): Login[] {
  const file = loginsFile();
  if (!existsSync(file)) return [];
  const text = toText(readFileSync(file));
  try {
    return (JSON.parse(text) as Login[]).filter(isLogin);
  } catch {
    // The parser's message may quote a key.
    throw new CliError(`${file} is damaged. Delete it, and run "postern login" again.`);
  }
}

export function writeLogins(logins: Login[]) {
  const file = loginsFile();
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${JSON.stringify(logins, null, 2)}\n`, { mode: 0o600, flush: true });
  renameSync(draft, file);
}
