import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { packagePath } from '../../cli/package-path.ts';
import { config } from '../../cli/runtime/config.ts';
import { migrate } from '../../cli/runtime/migrate.ts';
import { apiClient } from '../support/api.ts';
import { until } from '../support/until.ts';
import { button } from './cards.ts';
import { expect, OWNER, test } from './support.ts';

/** The Worker's own settings, less the build, which is done, and Workers AI, which would need Cloudflare. */
function workerConfig(vars: object) {
  const { build: _build, ai: _ai, ...shipped } = config as typeof config & { build: unknown; ai: unknown };
  return stringify({
    ...shipped,
    main: packagePath(config.main),
    assets: { ...config.assets, directory: packagePath(config.assets.directory) },
    d1_databases: config.d1_databases.map((database) => ({ ...database, database_id: database.database_name })),
    vars,
  });
}

async function startPages() {
  const folder = mkdtempSync(join(tmpdir(), 'postern-pages-'));
  const [adminKey, masterKey] = [randomBytes(32).toString('hex'), randomBytes(32).toString('base64')];
  const configFile = join(folder, 'wrangler.toml');
  writeFileSync(
    configFile,
    workerConfig({
      POSTERN_ADMIN_KEY: adminKey,
      POSTERN_MASTER_KEY: masterKey,
      POSTERN_PRIVATE_TARGETS: '127.0.0.0/8',
    }),
  );
  await migrate(join(folder, 'v3'));

  const where = ['--ip', '127.0.0.1', '--port', '0', '--inspector-port', '0', '--persist-to', folder];
  const wrangler = spawn(
    process.execPath,
    [
      packagePath('node_modules/wrangler/bin/wrangler.js'),
      'pages',
      'dev',
      '-c',
      'wrangler.toml',
      '-c',
      configFile,
      ...where,
    ],
    {
      cwd: packagePath('dashboard'),
      detached: true,
      env: {
        ...process.env,
        WRANGLER_SEND_METRICS: 'false',
        WRANGLER_HIDE_BANNER: 'true',
        CLOUDFLARE_CF_FETCH_ENABLED: 'false',
        WRANGLER_REGISTRY_PATH: join(folder, 'registry'),
        FORCE_COLOR: '0',
      },
    },
  );
  const closed = once(wrangler, 'close');
  let output = '';
  for (const stream of [wrangler.stdout, wrangler.stderr]) stream.on('data', (chunk) => (output += chunk));
  return {
    adminKey,
    ready: () =>
      until(() => /Ready on (http:[\d/.:]+)/.exec(output)?.[1], 90_000).catch(() => Promise.reject(new Error(output))),
    async end() {
      if (wrangler.exitCode === null) process.kill(-wrangler.pid!, 'SIGINT');
      await closed;
      rmSync(folder, { recursive: true });
    },
  };
}

test.use({ storageState: undefined });

test('the dashboard works as a Pages project, with the Worker behind a service binding', async ({ page, receiver }) => {
  const pages = await startPages();
  try {
    const url = await pages.ready();
    const api = apiClient({ url, adminKey: pages.adminKey });
    const response = await page.goto((await api.post('/owner-links')).url);
    expect(response.headers()['content-security-policy']).toContain("default-src 'none'; script-src 'self'");
    await page.getByLabel('Your name').fill(OWNER.name);
    await page.getByLabel('Email').fill(OWNER.email);
    await page.getByLabel('Password').fill(OWNER.password);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('navigation', { name: 'Main' })).toBeVisible();

    const { id } = await api.post('/webhooks', { name: 'orders', destinations: [{ url: receiver.url }] });
    await page.goto(`${url}/webhooks/${id}`);
    await button(page, 'Send test event').click();
    await button(page, 'Send').click();
    await expect(page.getByRole('status', { name: 'Result' })).toContainText('200Delivered');
    expect(receiver.requests).toHaveLength(1);
    await page.close();
  } finally {
    await pages.end();
  }
});
