import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../package-path.ts';
import type { Account } from './account.ts';
import { pagesConfig } from './config.ts';
import type { Step } from './resources.ts';
import type { Wrangler } from './wrangler.ts';

const NO_PROJECT_CODES = [8000007];
const BRANCH = 'main';

/** Pages takes its settings and its Functions from the folder that it runs in, and from nowhere else. */
export function preparePages(wrangler: Wrangler, name: string) {
  const config = pagesConfig(name);
  const folder = wrangler.configure(config, join(wrangler.folder, 'pages'));
  cpSync(packagePath('dashboard/functions'), join(folder, 'functions'), { recursive: true });
  return { project: config.name, run: (...args: string[]) => wrangler.run(['pages', ...args], folder) };
}

export async function planPages(account: Account, { project, run }: ReturnType<typeof preparePages>) {
  const find = () =>
    account.ask<{ subdomain: string; production_branch: string }>(`/pages/projects/${project}`, {
      absent: NO_PROJECT_CODES,
    });
  const found = await find();
  const create: Step = {
    title: `Create the Pages project ${project}`,
    run: () => run('project', 'create', project, '--production-branch', BRANCH),
  };
  // Any other branch would make a preview, and leave the dashboard as it was.
  const deploy: Step = {
    title: `Deploy the dashboard ${project}`,
    run: () => run('deploy', '--branch', found?.production_branch ?? BRANCH, '--commit-dirty'),
  };
  // Subdomains of pages.dev are shared by everyone, so it may differ from the project's name.
  return { steps: found ? [deploy] : [create, deploy], url: async () => `https://${(await find())?.subdomain}` };
}
