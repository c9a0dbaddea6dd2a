// Questions to the running Worker, which alone knows its keys.
import { setTimeout as sleep } from 'node:timers/promises';
import type { MasterKeys } from '../../core/api/installation.ts';
import { masterKeyId } from '../../core/secrets/master-key.ts';
import { SECOND_MS } from '../../core/units.ts';
import { ApiError, Client, refusalOf } from '../client.ts';
import { CliError } from '../errors.ts';
import { reach } from '../http.ts';
import { describeKey, type Keys } from '../key-file.ts';

const HEALTH_TIMEOUT_SECONDS = 10;

/** Repeats `check` until it stops refusing. When the time is up, its last refusal stands. */
export async function patiently<T>(seconds: number, check: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + seconds * SECOND_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof CliError) || Date.now() >= deadline) throw error;
      await sleep(SECOND_MS);
    }
  }
}

/** Gives what is running. Ask this before sending a key, since the address may be someone else's. */
export async function checkHealth(url: string) {
  const response = await reach('Postern', new URL('/api/health', url), { timeoutSeconds: HEALTH_TIMEOUT_SECONDS });
  if (!response.ok) throw await refusalOf(url, response);
  const health = (await response.json().catch(() => null)) as {
    status?: string;
    version?: string;
    deployId?: string;
  } | null;
  if (health?.status !== 'ok' || !health.version) throw new CliError(`${url} is not Postern.`, 'unavailable');
  return { version: health.version, deployId: health.deployId };
}

export const readMasterKeys = (client: Client) => client.get<MasterKeys>('/installation/master-keys');

/** Gives nothing if the admin key is not the Worker's. */
export const masterKeysFor = (url: string, key: string) =>
  readMasterKeys(new Client({ url, key })).catch((error: unknown) => {
    if (error instanceof ApiError && error.failure === 'notAllowed') return undefined;
    throw error;
  });

/** During a rotation, the Worker may be sealing with either. */
export const knownKeyIds = ({ POSTERN_MASTER_KEY: current, POSTERN_PREVIOUS_MASTER_KEY: previous }: Keys) =>
  Promise.all([current, previous].filter((key) => key !== undefined).map(masterKeyId));

/** A wrong key is never uploaded. It is refused all the same, since its owner takes it for the backup of the real one. */
export async function checkKeys(url: string, keys: Keys, file: string) {
  if (!keys.POSTERN_ADMIN_KEY) return;
  const deployed = await masterKeysFor(url, keys.POSTERN_ADMIN_KEY);
  if (!deployed) {
    throw new CliError(
      `${describeKey('POSTERN_ADMIN_KEY', file)} is not the admin key of ${url}.\n` +
        'Give that one, or replace it with "postern rotate admin-key".',
      'conflict',
    );
  }
  if (keys.POSTERN_MASTER_KEY && !(await knownKeyIds(keys)).includes(deployed.masterKeyId)) {
    throw new CliError(
      `${describeKey('POSTERN_MASTER_KEY', file)} is not the master key of ${url}.\n` +
        'Give that one. Only "postern rotate master-key" replaces it.',
      'conflict',
    );
  }
}

export async function expectMasterKeys(client: Client, current: string, previous: string) {
  const running = await readMasterKeys(client);
  const [currentId, previousId] = await Promise.all([current, previous].map(masterKeyId));
  if (running.masterKeyId !== currentId || running.previousMasterKeyId !== previousId) {
    throw new CliError(`${client.url} does not run with the master keys of this rotation.`, 'conflict');
  }
}
