// All that can be refused is refused here, before anything changes. Each step leaves a state that a later plan accepts.
import { randomUUID } from 'node:crypto';
import { CliError } from '../errors.ts';
import { generateKey, type Keys, readKeys, saveKeys } from '../key-file.ts';
import { isAtTerminal, warn } from '../output.ts';
import type { Config } from './config.ts';
import { type Deployment, readBindings } from './deployment.ts';
import { checkStoredSecrets, keysToUpload, lackingKeys } from './first-keys.ts';
import { keepOwnBindings } from './own-bindings.ts';
import { planPages, preparePages } from './pages.ts';
import { resourceSteps, type Step } from './resources.ts';
import { retiredQueueSteps } from './retired-queues.ts';
import { checkHealth, checkKeys } from './running.ts';
import type { Wrangler } from './wrangler.ts';

/** A Worker that is down cannot be asked, and a deploy may be what mends it. It is asked again afterwards. */
async function checkDeployedKeys({ currentUrl, keysFile }: Deployment, keys: Keys) {
  try {
    await checkHealth(currentUrl);
    await checkKeys(currentUrl, keys, keysFile);
  } catch (error) {
    if (!(error instanceof CliError) || error.failure === 'conflict') throw error;
  }
}

export async function planDeploy(deployment: Deployment, wrangler: Wrangler, config: Config) {
  const { account, keysFile, url } = deployment;
  const keys = readKeys(keysFile);
  // The version cannot tell two builds, or two sets of settings, apart.
  const deployId = randomUUID();
  // Without the public URL, a webhook that is made in the dashboard would get an address on Pages.
  config.vars = { ...config.vars, POSTERN_PUBLIC_URL: url, POSTERN_DEPLOY_ID: deployId };
  keepOwnBindings(deployment, config);
  const resources = await resourceSteps(account, wrangler, config);
  const pages = await planPages(account, preparePages(wrangler, config.name));
  wrangler.configure(config);

  const lacking = lackingKeys(deployment);
  if (lacking.includes('POSTERN_MASTER_KEY')) await checkStoredSecrets(deployment, config, keys);
  if (lacking.length === 0) await checkDeployedKeys(deployment, keys);
  if (keys.POSTERN_MASTER_KEY && !keys.POSTERN_ADMIN_KEY && lacking.length === 0) {
    warn('Without POSTERN_ADMIN_KEY, POSTERN_MASTER_KEY is neither checked nor used.');
  }

  const unknown = lacking.filter((name) => !keys[name]);
  // They are on disk before they are uploaded, so a crash between the two loses nothing.
  const generate: Step = {
    title: `Generate ${unknown.join(' and ')} into ${keysFile}. Keep a copy: Cloudflare cannot give them back`,
    run: async () => saveKeys(keysFile, Object.fromEntries(unknown.map((name) => [name, generateKey(name)]))),
  };
  const upload: Step = {
    title: `Deploy the Worker ${config.name}${lacking.length > 0 ? `, with ${lacking.join(' and ')}` : ''}`,
    async run() {
      // Another deploy may have given the Worker its keys since this one looked.
      const stillLacking = lackingKeys({ bindings: await readBindings(account, config.name) });
      const uploaded = lacking.filter((name) => stillLacking.includes(name));
      const secrets = wrangler.secretsFile(keysToUpload(uploaded, readKeys(keysFile)));
      return wrangler.run(['deploy', '--message', 'postern deploy', '--secrets-file', secrets]);
    },
  };
  const mayGenerate = unknown.length > 0 && isAtTerminal();
  return {
    steps: [...(mayGenerate ? [generate] : []), ...resources, upload, ...pages.steps],
    /** For when the new Worker answers. The earlier one needs what these steps delete. */
    cleanup: await retiredQueueSteps(account, wrangler, config),
    deployId,
    pagesUrl: pages.url,
    /** What stops a real run, but not a dry one. */
    obstacle:
      unknown.length > 0 && !mayGenerate
        ? `Without a terminal, set ${unknown.join(' and ')} in the environment. "openssl rand -hex 32" makes a key.`
        : undefined,
  };
}
