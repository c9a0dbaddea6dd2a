import { createHash, randomBytes } from 'node:crypto';
import { appendFileSync, chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { toText } from '../../core/bytes.ts';
import { MASTER_KEY_MIN_LENGTH } from '../../core/master-key.ts';
import { CliError } from '../errors.ts';

const OWNER_ONLY = 0o600;

export const keysFile = (dataDir: string) => join(dataDir, 'keys.env');

const randomKey = () => randomBytes(32).toString('base64url');
const readText = (file: string) => (existsSync(file) ? toText(readFileSync(file)) : '');

/** Each key comes from `variables`, else from the keys file, else it is generated and saved there. */
export function loadKeys(dataDir: string, variables: Record<string, string>) {
  const file = keysFile(dataDir);
  const text = readText(file);
  const known: NodeJS.Dict<string> = { ...parseEnv(text), ...variables };
  const keys = {
    POSTERN_ADMIN_KEY: known.POSTERN_ADMIN_KEY || `pstn_admin_${randomKey()}`,
    POSTERN_MASTER_KEY: known.POSTERN_MASTER_KEY || randomKey(),
  };
  if (keys.POSTERN_MASTER_KEY.length < MASTER_KEY_MIN_LENGTH) {
    throw new CliError(`POSTERN_MASTER_KEY must have at least ${MASTER_KEY_MIN_LENGTH} characters.`);
  }

  // The fingerprint is how a folder knows its master key when that key is kept elsewhere.
  const fingerprintFile = join(dataDir, 'master-key.sha256');
  const recorded = readText(fingerprintFile).trim();
  const fingerprint = createHash('sha256').update(keys.POSTERN_MASTER_KEY).digest('hex');
  if (recorded && recorded !== fingerprint) {
    const cause = known.POSTERN_MASTER_KEY
      ? `POSTERN_MASTER_KEY is not the key that encrypts the secrets in ${dataDir}.`
      : `The secrets in ${dataDir} are encrypted with a POSTERN_MASTER_KEY that is neither set nor in ${file}.`;
    throw new CliError(`${cause} Start with that key, or delete ${fingerprintFile} to give those secrets up.`);
  }

  const generated = Object.entries(keys).filter(([name]) => !known[name]);
  if (generated.length > 0) {
    const lines = generated.map(([name, key]) => `${name}=${key}\n`).join('');
    appendFileSync(file, /[^\n]$/.test(text) ? `\n${lines}` : lines, { mode: OWNER_ONLY, flush: true });
    chmodSync(file, OWNER_ONLY);
  }
  if (!recorded) writeFileSync(fingerprintFile, `${fingerprint}\n`, { mode: OWNER_ONLY, flush: true });
  const previous = known.POSTERN_PREVIOUS_MASTER_KEY;
  return { ...keys, ...(previous && { POSTERN_PREVIOUS_MASTER_KEY: previous }) };
}

export function savedAdminKey(dataDir: string): string {
  const saved = parseEnv(readText(keysFile(dataDir))) as NodeJS.Dict<string>;
  if (saved.POSTERN_ADMIN_KEY) return saved.POSTERN_ADMIN_KEY;
  throw new CliError(`There is no POSTERN_ADMIN_KEY in ${keysFile(dataDir)}.`, 'notFound');
}
