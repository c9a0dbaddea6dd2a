// The real wrangler against the double of Cloudflare's API.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCloudflare } from '../deploy/double/index.ts';
import { operator, someKeys } from '../deploy/operator.ts';
import { webhookWithSecrets } from './secrets.ts';

const ROTATE = 'rotate master-key --settle 0';
const SECRETS_CHANGE = /^(PATCH .*\/settings|DELETE .*\/secrets\/.*)$/;

test('the keys rotate through an interruption, and every version of the Worker on the way relays events', async () => {
  const cloudflare = await startCloudflare();
  const person = await operator(cloudflare);
  writeFileSync(join(person.home, 'postern.wrangler.toml'), '[vars]\nPOSTERN_PRIVATE_TARGETS = "127.0.0.0/8"\n');
  await person.succeed('deploy', { terminal: true });
  const { POSTERN_ADMIN_KEY: adminKey, POSTERN_MASTER_KEY: old } = person.savedKeys();
  const expectRelay = await webhookWithSecrets(person.api(adminKey));

  const running = () =>
    ['', 'PREVIOUS_'].map((which) => cloudflare.binding('postern', `POSTERN_${which}MASTER_KEY`)?.text);
  const versions = [];
  cloudflare.after = async (line) => {
    if (!SECRETS_CHANGE.test(line)) return;
    await expectRelay();
    if (versions.push(running()) === 1) cloudflare.refusing = SECRETS_CHANGE;
  };
  expect((await person.run(ROTATE)).code).toBe(1);
  cloudflare.refusing = undefined;
  await person.succeed('deploy');
  const { output } = await person.succeed(ROTATE);
  const { POSTERN_MASTER_KEY: next } = person.savedKeys();
  expect(versions).toEqual([
    [old, next],
    [next, old],
    [next, undefined],
  ]);
  for (const key of [old, next]) expect(output).not.toContain(key);

  // As in CI, where every key comes from the environment.
  const given = someKeys();
  const ci = await operator(cloudflare);
  await ci.succeed('rotate admin-key', { env: given });
  expect((await person.api(adminKey).api('GET', '/webhooks')).status).toBe(401);
  expect((await ci.run(ROTATE, { env: { ...given, POSTERN_PREVIOUS_MASTER_KEY: old } })).code).toBe(5);
  await ci.succeed(ROTATE, { env: { ...given, POSTERN_PREVIOUS_MASTER_KEY: next } });
  expect(versions.at(-1)).toEqual([given.POSTERN_MASTER_KEY, undefined]);
  expect(ci.savedKeys()).toBeUndefined();

  // As after a restore, for which the Worker was given a retired key by hand.
  const retired = { type: 'secret_text', name: 'POSTERN_PREVIOUS_MASTER_KEY', text: old };
  cloudflare.account.scripts.get('postern')!.bindings.push(retired);
  await cloudflare.platform.reload();
  expect((await ci.succeed(ROTATE, { env: given })).output).toContain('No new key was made');
  expect(running()).toEqual([given.POSTERN_MASTER_KEY, undefined]);
});
