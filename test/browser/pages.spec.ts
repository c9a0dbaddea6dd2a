import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../../cli/package-path.ts';
import { apiClient } from '../support/api.ts';
import { until } from '../support/until.ts';
import { button } from './cards.ts';
import { createAccount, expect, OWNER, send, test } from './support.ts';

const ANY_PORT = ['--ip', '127.0.0.1', '--port', '0', '--inspector-port', '0'];

/** `folder` stands in for the user's settings, so that there is no Cloudflare login. */
function wrangler(folder: string, cwd: string, args: string[]) {
  const child = spawn(process.execPath, [packagePath('node_modules/wrangler/bin/wrangler.js'), ...args], {
    cwd: packagePath(cwd),
    detached: true,
    env: {
      PATH: process.env['PATH'],
      HOME: folder,
      WRANGLER_SEND_METRICS: 'false',
      WRANGLER_HIDE_BANNER: 'true',
      CLOUDFLARE_CF_FETCH_ENABLED: 'false',
      FORCE_COLOR: '0',
    },
  });
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  return {
    succeeded: async () => expect((await closed)[0], output).toBe(0),
    ready: () =>
      until(() => /Ready on (http:[\d/.:]+)/.exec(output)?.[1], 90_000).catch(() => Promise.reject(new Error(output))),
    stop() {
      if (child.exitCode === null) process.kill(-child.pid!, 'SIGINT');
      return closed;
    },
  };
}

/** The commands of docs/dashboard.md, on the two wrangler.toml files as they are shipped. */
async function startPages() {
  const folder = mkdtempSync(join(tmpdir(), 'postern-pages-'));
  const [adminKey, masterKey] = [randomBytes(32).toString('hex'), randomBytes(32).toString('hex')];
  const variables = join(folder, 'variables');
  writeFileSync(variables, `POSTERN_ADMIN_KEY=${adminKey}\nPOSTERN_MASTER_KEY=${masterKey}\n`);
  const local = ['--local', '--persist-to', join(folder, 'state')];
  for (const database of ['DB', 'LOG'])
    await wrangler(folder, '.', ['d1', 'migrations', 'apply', database, ...local]).succeeded();

  const worker = wrangler(folder, '.', ['dev', ...local, '--env-file', variables, ...ANY_PORT]);
  const pages = wrangler(folder, 'dashboard', ['pages', 'dev', '--persist-to', join(folder, 'pages'), ...ANY_PORT]);
  return {
    adminKey,
    async ready() {
      const [url] = await Promise.all([pages.ready(), worker.ready()]);
      await expect.poll(async () => (await fetch(`${url}/api/health`)).status).toBe(200);
      return url;
    },
    async end() {
      await Promise.all([pages.stop(), worker.stop()]);
      rmSync(folder, { recursive: true });
    },
  };
}

test.use({ storageState: undefined });

test('the dashboard works as a Pages project, with the Worker behind a service binding', async ({ page }) => {
  test.slow();
  const pages = await startPages();
  try {
    const url = await pages.ready();
    const api = apiClient({ url, adminKey: pages.adminKey });
    const response = await page.goto((await api.post('/owner-links')).url);
    expect(response.headers()['content-security-policy']).toContain("default-src 'none'; script-src 'self'");
    await createAccount(page, OWNER);

    const missing = await fetch(`${url}/assets/earlier-build.js`);
    expect([missing.status, missing.headers.get('cache-control')]).toEqual([404, 'no-store']);

    // Under wrangler a target needs a public name, so this webhook has none.
    const { id, token } = await api.post('/webhooks', { name: 'orders' });
    await page.goto(`${url}/webhooks/${id}`);
    await button(page, 'Send test event').click();
    await button(page, 'Send').click();
    await expect(page.getByRole('status', { name: 'Result' })).toContainText('It is stored.');

    await send(`${url}/api/in/${token}`, '{"type":"order.paid"}');
    await page.goto(`${url}/events`);
    await page.getByRole('link', { name: 'order.paid' }).click();
    await expect(page.getByRole('region', { name: 'Body' })).toContainText('order.paid');
  } finally {
    await page.close();
    await pages.end();
  }
});
