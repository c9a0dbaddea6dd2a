import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../cli/package-path.ts';
import { startPostern } from '../support/index.ts';
import { relay } from '../support/scenario.ts';

test("after the settings are restored, the manual's command makes ledgers follow them", async () => {
  const postern = await startPostern();
  const { webhook, send } = await relay(postern);
  await postern.d1('DB', 'CREATE TABLE backup AS SELECT * FROM webhooks');
  for (const enabled of [false, true, false]) await postern.patch(`/webhooks/${webhook.id}`, { enabled });

  await postern.d1('DB', 'UPDATE webhooks SET (version, settings) = (SELECT version, settings FROM backup)');
  await postern.cron();
  expect((await send({ n: 1 })).status).toBe(403);

  const [, command] = /--command "(.+)"/.exec(readFileSync(packagePath('docs/operating.md'), 'utf8'))!;
  await postern.d1('DB', command);
  await postern.cron();
  expect((await send({ n: 2 })).status).toBe(200);
  await postern.patch(`/webhooks/${webhook.id}`, { enabled: false });
  expect((await send({ n: 3 })).status).toBe(403);
});
