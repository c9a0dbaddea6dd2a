// `postern serve` reads its keys when it starts, so here a change of keys is a restart.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256Hex } from '../../../core/crypto.ts';
import { Client } from '../../client.ts';
import { CliError } from '../../errors.ts';
import { note, styled } from '../../output.ts';
import { keysFile } from '../../serve/keys.ts';
import { isInEnvironment, readKeys } from '../keys.ts';
import { expectMasterKeys, patiently } from '../running.ts';
import type { Installation } from './installation.ts';

const RESTART_SECONDS = 15 * 60;

export async function underServe(dataDir: string, url: string): Promise<Installation> {
  const file = keysFile(dataDir);
  const fingerprintFile = join(dataDir, 'master-key.sha256');
  if (!existsSync(fingerprintFile)) throw new CliError(`${dataDir} is not a data folder of Postern.`, 'notFound');

  /** `serve` starts only with the master key that the folder expects. */
  async function expectNextKey() {
    const { POSTERN_MASTER_KEY: next, POSTERN_PREVIOUS_MASTER_KEY: old } = readKeys(file);
    if (!next || !old || readFileSync(fingerprintFile, 'utf8').trim() !== (await sha256Hex(old))) return;
    writeFileSync(`${fingerprintFile}.next`, `${await sha256Hex(next)}\n`, { mode: 0o600, flush: true });
    renameSync(`${fingerprintFile}.next`, fingerprintFile);
  }
  // A run that was cut short may have saved the keys and no more.
  if (!isInEnvironment('POSTERN_MASTER_KEY')) await expectNextKey();

  return {
    url,
    keysFile: file,

    async switchMasterKey({ next, old }, key) {
      await expectNextKey();
      const isLive = () => expectMasterKeys(new Client({ url, key }), next, old);
      await isLive().catch(() => {
        const keys = isInEnvironment('POSTERN_MASTER_KEY') ? ', with both master keys as they are set here' : '';
        note(styled('bold', `Restart "postern serve" now${keys}.`));
        note('Waiting for that. After Ctrl-C, the same command goes on from here.');
        return patiently(RESTART_SECONDS, isLive);
      });
    },

    dropPreviousKey: async () => note('"postern serve" forgets the old key when it is next started without it.'),

    async useAdminKey() {
      const keys = isInEnvironment('POSTERN_ADMIN_KEY') ? ' with this POSTERN_ADMIN_KEY' : '';
      note(styled('bold', `Restart "postern serve"${keys} now. Until then, it accepts the old key alone.`));
    },
  };
}
