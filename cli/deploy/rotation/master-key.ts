// Where a rotation stands is read from the keys here and those that the Worker runs with, so any run can go on with it.
import type { MasterKeys, ResealStep } from '../../../core/api/installation.ts';
import { masterKeyId } from '../../../core/secrets/master-key.ts';
import { Client } from '../../client.ts';
import { CliError } from '../../errors.ts';
import { describeKey, generateKey, isInEnvironment, readKeys, saveKeys } from '../../key-file.ts';
import { note, print, styled, warn } from '../../output.ts';
import { checkHealth, checkKeys, knownKeyIds, patiently, readMasterKeys } from '../running.ts';
import type { Installation, KeyPair } from './installation.ts';

const MOST_PASSES = 10;
const STEP_SECONDS = 30;
const STEPS_PER_NOTE = 25;

async function pass(client: Client, keyId: string, number: number) {
  const tally = { resealed: 0, unreadable: 0 };
  const report = (state: string) => note(`Pass ${number}: ${tally.resealed} re-encrypted${state}`);
  for (let steps = 1, cursor: string | undefined; ; steps++) {
    const body = { masterKeyId: keyId, cursor };
    const step = await patiently(STEP_SECONDS, () => client.post<ResealStep>('/installation/reseal', body));
    tally.resealed += step.resealed;
    tally.unreadable += step.unreadable;
    if (step.nextCursor === null) break;
    cursor = step.nextCursor;
    if (steps % STEPS_PER_NOTE === 0)
      report(` so far, now in the ${cursor.startsWith('table') ? 'database' : 'ledgers'}.`);
  }
  report('.');
  return tally;
}

/** Ends with a whole pass that met nothing under the previous key. */
async function resealAll(client: Client, keyId: string) {
  for (let number = 1; number <= MOST_PASSES; number++) {
    const { resealed, unreadable } = await pass(client, keyId, number);
    if (resealed > 0) continue;
    if (unreadable > 0) warn(`Stored values that neither key opens: ${unreadable}.`);
    return;
  }
  throw new CliError('Something still encrypts with the old key, so it stays for now. Run this again later.');
}

/** The new key is on disk before anything is sealed with it. */
function begin(file: string, old: string): KeyPair {
  if (isInEnvironment('POSTERN_MASTER_KEY')) {
    throw new CliError(
      'The master key comes from the environment, so the new one must too.\n' +
        'Set POSTERN_PREVIOUS_MASTER_KEY to the present key and POSTERN_MASTER_KEY to a new one, and run this again.',
      'invalid',
    );
  }
  const next = generateKey('POSTERN_MASTER_KEY');
  saveKeys(file, { POSTERN_MASTER_KEY: next, POSTERN_PREVIOUS_MASTER_KEY: old });
  note(`The new master key is in ${file}. Keep a copy of that file.`);
  return { next, old };
}

/** Setting this pair would take away a key that stored secrets may need. */
async function checkPair(pair: KeyPair, running: MasterKeys) {
  if (pair.next === pair.old) throw new CliError('The new master key is the same as the previous one.', 'invalid');
  const known = await knownKeyIds({ POSTERN_MASTER_KEY: pair.next, POSTERN_PREVIOUS_MASTER_KEY: pair.old });
  if (running.previousMasterKeyId && !known.includes(running.previousMasterKeyId)) {
    const advice = 'Finish it first: run this with the present POSTERN_MASTER_KEY and no previous one.';
    throw new CliError(`A rotation with other keys is under way. ${advice}`, 'conflict');
  }
}

export async function rotateMasterKey(installation: Installation) {
  const { url, keysFile } = installation;
  const keys = readKeys(keysFile);
  const { POSTERN_ADMIN_KEY: key, POSTERN_MASTER_KEY: master, POSTERN_PREVIOUS_MASTER_KEY: previous } = keys;
  if (!key || !master) {
    throw new CliError(`This needs POSTERN_ADMIN_KEY and POSTERN_MASTER_KEY, set or in ${keysFile}.`, 'invalid');
  }
  await checkHealth(url);
  await checkKeys(url, keys, keysFile);
  const client = new Client({ url, key });
  const running = await readMasterKeys(client);

  const isInherited = !previous && running.previousMasterKeyId !== null;
  let next = master;
  if (!isInherited) {
    const pair = previous ? { next, old: previous } : begin(keysFile, master);
    await checkPair(pair, running);
    await installation.switchMasterKey(pair, key, running);
    next = pair.next;
  }

  await resealAll(client, await masterKeyId(next));
  await installation.dropPreviousKey();
  if (!isInEnvironment('POSTERN_PREVIOUS_MASTER_KEY') && !isInherited) {
    // Backups from before today need the old key, so it stays in the file under a name that nothing reads.
    const old = previous ?? master;
    saveKeys(keysFile, {
      POSTERN_PREVIOUS_MASTER_KEY: undefined,
      [`RETIRED_MASTER_KEY_${await masterKeyId(old)}`]: old,
    });
  }
  print(styled('green', `Every secret is now encrypted with ${describeKey('POSTERN_MASTER_KEY', keysFile)}.`));
  if (isInherited) print('That finished an earlier rotation. No new key was made.');
}
