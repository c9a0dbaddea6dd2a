import { setTimeout as sleep } from 'node:timers/promises';
import { masterKeyId } from '../../../core/secrets/master-key.ts';
import { SECOND_MS } from '../../../core/units.ts';
import { Client } from '../../client.ts';
import { CliError } from '../../errors.ts';
import type { Keys } from '../../key-file.ts';
import { note } from '../../output.ts';
import { NOT_SIGNED_IN } from '../account.ts';
import { type DeploymentOptions, openDeployment } from '../deployment.ts';
import { expectMasterKeys, patiently, readMasterKeys } from '../running.ts';
import type { Installation } from './installation.ts';

const ARRIVAL_SECONDS = 120;

export async function onCloudflare(options: DeploymentOptions & { settle?: number }): Promise<Installation> {
  const { config, wrangler, deployment } = await openDeployment(options);
  if (!deployment) throw new CliError(`You are not signed in to Cloudflare. ${NOT_SIGNED_IN}`, 'notAllowed');
  if (!deployment.bindings) {
    const advice = 'Choose a deployment with --name, or the folder of "postern serve" with --data.';
    throw new CliError(`This account has no Worker ${config.name}. ${advice}`, 'notFound');
  }
  const { currentUrl: url, keysFile } = deployment;
  const { settle = 0 } = options;

  /** All of them in one new version of the Worker. */
  const putSecrets = (keys: Keys) => wrangler.run(['secret', 'bulk', wrangler.secretsFile(keys)]);

  return {
    url,
    keysFile,

    // Two versions of a Worker run side by side for a while, so each must open what the other seals.
    async switchMasterKey({ next, old }, key, running) {
      const client = new Client({ url, key });
      async function rollOut(title: string, current: string, previous: string) {
        note(title);
        const isLive = () => expectMasterKeys(client, current, previous);
        const wasLive = await isLive().then(
          () => true,
          () => false,
        );
        if (!wasLive) await putSecrets({ POSTERN_MASTER_KEY: current, POSTERN_PREVIOUS_MASTER_KEY: previous });
        await patiently(ARRIVAL_SECONDS, isLive);
        note(`Waiting ${settle} s for the version before it to finish its work.`);
        await sleep(settle * SECOND_MS);
        // Someone else may have begun a rotation meanwhile.
        await isLive();
      }
      if (running.masterKeyId === (await masterKeyId(old))) {
        await rollOut('Teaching the Worker to decrypt with the new key.', old, next);
      }
      await rollOut('Making the Worker encrypt with the new key.', next, old);
    },

    async dropPreviousKey() {
      await wrangler.run(['secret', 'delete', 'POSTERN_PREVIOUS_MASTER_KEY']);
    },

    async useAdminKey(key) {
      await putSecrets({ POSTERN_ADMIN_KEY: key });
      await patiently(ARRIVAL_SECONDS, () => readMasterKeys(new Client({ url, key })));
    },
  };
}
