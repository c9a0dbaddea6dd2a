// What `deploy` refuses before it starts wrangler. deploy.check.ts has the rest.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { emptyAccount } from './double/account.ts';
import { type Cloudflare, startCloudflare } from './double/index.ts';
import { operator, someKeys } from './operator.ts';

let cloudflare: Cloudflare;
let person: Awaited<ReturnType<typeof operator>>;

beforeAll(async () => {
  cloudflare = await startCloudflare();
  person = await operator(cloudflare);
  writeFileSync(join(person.home, 'leaky.toml'), '\uFEFF[vars]\r\nPOSTERN_MASTER_KEY = "in plain sight"\r\n');
  writeFileSync(join(person.home, 'broken.toml'), '[vars]\nA = "1"\nB = \n');
});
afterEach(() => {
  const { subdomain, hasR2 } = emptyAccount();
  Object.assign(cloudflare.account, { subdomain, hasR2 }).scripts.clear();
});
afterAll(() => cloudflare.stop());

async function refusal(words: string, env = {}, terminal = false) {
  const { code, output } = await person.run(words, { env: { ...someKeys(), ...env }, terminal });
  expect([cloudflare.changes, person.savedKeys()]).toEqual([[], undefined]);
  return `${code} ${output}`;
}

test.for([
  ['deploy', { POSTERN_MASTER_KEY: '' }, /^2 .*Without a terminal, set POSTERN_MASTER_KEY in/],
  ['deploy', { POSTERN_MASTER_KEY: 'x'.repeat(31) }, /^2 .*at least 32 characters/],
  ['deploy', { CLOUDFLARE_API_TOKEN: 'another' }, /^4 .*Authentication error[^]*permissions/],
  ['deploy', { POSTERN_PUBLIC_URL: 'http://hooks.example.com' }, /^2 .*must start with https/],
  ['deploy --name log', {}, /^2 .*cannot end in "-log"/],
  ['deploy --config leaky.toml', {}, /^2 .*POSTERN_MASTER_KEY in \[vars\]/],
  ['deploy --config broken.toml', {}, /^2 .*Cannot read broken.toml[^]*3: +B =/],
  ['rotate admin-key', { CLOUDFLARE_ACCOUNT_ID: '' }, /^3 .*This account has no Worker postern/],
])('"%s" with %o is refused', async ([words, env, expected]) => {
  expect(await refusal(words, env)).toMatch(expected);
});

test('no key is generated in CI, even at a terminal', async () => {
  expect(await refusal('deploy', { CI: 'true', POSTERN_ADMIN_KEY: '' }, true)).toContain('set POSTERN_ADMIN_KEY');
});

test('an account that is not ready is told what it lacks', async () => {
  cloudflare.account.hasR2 = false;
  expect(await refusal('deploy')).toMatch(/^1 .*R2.*is not enabled/);
  cloudflare.account.subdomain = null;
  expect(await refusal('deploy')).toMatch(/^1 .*no workers.dev subdomain/);
});

test("someone else's Worker of the same name is left alone", async () => {
  cloudflare.account.scripts.set('postern', { bindings: [{ type: 'plain_text', name: 'GREETING' }] });
  expect(await refusal('deploy')).toMatch(/^5 .*The Worker postern exists, and is not Postern/);
});
