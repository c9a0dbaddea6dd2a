// The keys that this machine knows: from the environment, else from a file that only its owner can read.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { toText } from '../../core/bytes.ts';
import { MASTER_KEY_MIN_LENGTH } from '../../core/master-key.ts';
import { CliError, messageOf } from '../errors.ts';
import { loginsFile } from '../logins.ts';

export const KEY_NAMES = ['POSTERN_ADMIN_KEY', 'POSTERN_MASTER_KEY', 'POSTERN_PREVIOUS_MASTER_KEY'] as const;
export type KeyName = (typeof KEY_NAMES)[number];
export type Keys = Partial<Record<KeyName, string>>;

export const deploymentKeysFile = (accountId: string, name: string) =>
  join(dirname(loginsFile()), 'keys', accountId, `${name}.env`);

/** Some CI services give their jobs a terminal, and publish it. */
export const isAtTerminal = () => process.stdout.isTTY && !process.env.CI;

export const isInEnvironment = (name: KeyName) => Boolean(process.env[name]?.trim());

/** For messages. */
export const describeKey = (name: KeyName, file: string) =>
  `${name} in ${isInEnvironment(name) ? 'the environment' : file}`;

export const generateKey = (name: KeyName) =>
  (name === 'POSTERN_ADMIN_KEY' ? 'pstn_admin_' : '') + randomBytes(32).toString('base64url');

const readText = (file: string) => (existsSync(file) ? toText(readFileSync(file)) : '');

export function readKeys(file: string): Keys {
  const saved: NodeJS.Dict<string> = { ...parseEnv(readText(file)) };
  const keys: Keys = {};
  for (const name of KEY_NAMES) {
    const key = process.env[name]?.trim() || saved[name]?.trim();
    if (!key) continue;
    if (name === 'POSTERN_ADMIN_KEY' ? !/^[ -~]+$/.test(key) : key.length < MASTER_KEY_MIN_LENGTH) {
      const rule =
        name === 'POSTERN_ADMIN_KEY'
          ? 'be one line of plain characters'
          : `have at least ${MASTER_KEY_MIN_LENGTH} characters`;
      throw new CliError(`${describeKey(name, file)} must ${rule}.`, 'invalid');
    }
    keys[name] = key;
  }
  return keys;
}

/** Changes the file in one step, and is on disk when it returns. An undefined key is removed. */
export function saveKeys(file: string, changes: NodeJS.Dict<string>) {
  const isKept = (line: string) => line.trim() && !Object.keys(parseEnv(line)).some((name) => name in changes);
  const kept = readText(file).split(/\r?\n/).filter(isKept);
  const added = Object.entries(changes).flatMap(([name, key]) => (key ? `${name}=${quoted(key)}` : []));
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${[...kept, ...added].join('\n')}\n`, { mode: 0o600, flush: true });
    renameSync(draft, file);
  } catch (error) {
    throw new CliError(`Cannot save the keys in ${file}: ${messageOf(error)}`);
  }
}

/** A key that a person chose may hold a `#`, which would start a comment. */
function quoted(key: string) {
  const quote = ['', "'", '`', '"'].find((mark) => Object.values(parseEnv(`KEY=${mark}${key}${mark}`))[0] === key);
  if (quote === undefined) throw new CliError('The key cannot be written to a file. Give it in the environment.');
  return quote + key + quote;
}
