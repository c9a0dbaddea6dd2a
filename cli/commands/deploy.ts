import type { Command } from 'commander';
import { DAY_SECONDS } from '../../core/units.ts';
import { version } from '../../package.json';
import { Client } from '../client.ts';
import { jsonOption } from '../connection.ts';
import { NOT_SIGNED_IN } from '../deploy/account.ts';
import { type DeploymentOptions, openDeployment, withDeployment } from '../deploy/deployment.ts';
import { preparePages } from '../deploy/pages.ts';
import { planDeploy } from '../deploy/plan.ts';
import { checkHealth, checkKeys, patiently } from '../deploy/running.ts';
import { CliError } from '../errors.ts';
import { firstRunLink } from '../first-run.ts';
import { readKeys } from '../key-file.ts';
import { isAtTerminal, note, print, printFields, printLines, show, styled, warn } from '../output.ts';
import { secondsBetween } from '../parsers.ts';

interface Options extends DeploymentOptions {
  dryRun?: boolean;
  timeout: number;
  json?: boolean;
}

const EXAMPLES = `
It signs in with CLOUDFLARE_API_TOKEN, or as "npx wrangler login" did. It is safe to run again after any failure.
Without a terminal, the first deploy takes POSTERN_ADMIN_KEY and POSTERN_MASTER_KEY from the environment.

Examples:
  postern deploy --dry-run
  postern deploy
  postern deploy --name staging`;

export const deploy = (program: Command) =>
  withDeployment(program.command('deploy'))
    .description('Deploy Postern to your Cloudflare account')
    .option('--dry-run', 'check the upload and show the steps, but change nothing')
    .option('--timeout <seconds>', 'how long to wait for the Worker to answer', secondsBetween(0, DAY_SECONDS), 180)
    .option(...jsonOption)
    .addHelpText('after', EXAMPLES)
    .action((options: Options) => (options.dryRun ? rehearse(options) : run(options)));

async function rehearse(options: Options) {
  const { config, wrangler, deployment } = await openDeployment(options);
  const plan = deployment && (await planDeploy(deployment, wrangler, config));
  const [upload] = await Promise.all([
    wrangler.run(['deploy', '--dry-run']),
    preparePages(wrangler, config.name).run('functions', 'build', '--outdir', 'built'),
  ]);
  if (plan?.obstacle) warn(plan.obstacle);
  if (!plan) note(`The account was not looked at. ${NOT_SIGNED_IN}`);
  const steps = plan ? [...plan.steps, ...plan.cleanup].map(({ title }) => title) : null;
  show(options, { name: config.name, url: deployment?.url ?? null, steps }, () => {
    printLines(upload.replace(/^--dry-run.*/m, '').trim());
    if (steps) printLines(`\nA deploy would:\n${steps.map((title) => `  ${title}`).join('\n')}`);
    print();
    print('This was a dry run. Nothing has changed.');
  });
}

async function run(options: Options) {
  const { config, wrangler, deployment } = await openDeployment(options);
  if (!deployment) throw new CliError(`You are not signed in to Cloudflare. ${NOT_SIGNED_IN}`, 'notAllowed');
  const { url, keysFile } = deployment;
  const { steps, cleanup, obstacle, deployId, pagesUrl } = await planDeploy(deployment, wrangler, config);
  if (obstacle) throw new CliError(obstacle, 'invalid');

  const checkWorker = async () => {
    const running = await checkHealth(url);
    if (running.deployId !== deployId) {
      throw new CliError(`${url} still runs another deploy, of version ${running.version}.`, 'unavailable');
    }
    await checkKeys(url, readKeys(keysFile), keysFile);
  };
  steps.push({ title: `Check ${url}/api/health`, run: () => patiently(options.timeout, checkWorker) }, ...cleanup);

  for (const [index, step] of steps.entries()) {
    note(styled('dim', `[${index + 1}/${steps.length}] `), step.title);
    await step.run().catch((error: unknown) => {
      if (error instanceof CliError) error.message += '\nRun the same command again to go on from here.';
      throw error;
    });
  }

  const result = { name: config.name, url, dashboardUrl: await pagesUrl() };
  const { POSTERN_ADMIN_KEY: key } = readKeys(keysFile);
  const link = key && isAtTerminal() && !options.json && (await firstRunLink(new Client({ url, key })));
  show(options, result, () => {
    print(styled('green', `${config.name} ${version} is running.`));
    printFields({ 'Webhooks and API': url, Dashboard: result.dashboardUrl, 'Create your account': link }, '  ');
  });
}
