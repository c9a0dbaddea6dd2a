import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { savedAdminKey } from '../../cli/serve/keys.ts';
import { apiClient } from '../support/api.ts';
import { until } from '../support/index.ts';
import { tempFolder } from '../support/lifetime.ts';
import { spawnCommand } from './command.ts';

test('the demo really fails, opens a circuit and recovers, and leaves nothing behind', async () => {
  const demo = spawnCommand(['demo', '--pace', '0.05'], {
    env: { TMPDIR: tempFolder(), POSTERN_PUBLIC_URL: 'https://hooks.example.com' },
  });
  await until(() => demo.out.includes('The circuit is closed') || demo.err.includes('error'), 50_000);
  expect(demo.out + demo.err).toMatch(
    /repeat is deduplicated[^]*answered 401[^]*runs a flow: .*Tell the CRM[^]*is open[^]*is back[^]*Failed for good: 0/,
  );

  const [, url, dataDir] = /postern login (\S+) --data "(.*)"/.exec(demo.out);
  const [, email, password] = /Email +(\S+)\s+Password +(\S+)/.exec(demo.out);
  const postern = apiClient({ url, adminKey: savedAdminKey(dataDir) });
  expect((await postern.api('POST', '/sign-in', { email, password }, { key: null })).status).toBe(200);

  const { destinations } = (await postern.get('/webhooks')).data.find(({ name }) => name === 'payments');
  const { data } = await postern.get(`/deliveries?destinationId=${destinations[0].id}&status=delivered&limit=200`);
  const { attempts } = await postern.get(`/deliveries/${data.find(({ attemptCount }) => attemptCount > 1).id}`);
  expect([attempts[0].statusCode, attempts.at(-1).statusCode]).toEqual([503, 200]);

  expect(await demo.stop()).toBe(0);
  expect(existsSync(dataDir)).toBe(false);
});
