import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../cli/package-path.ts';
import { keysFile } from '../../cli/serve/keys.ts';
import { startServe, until } from '../support/index.ts';
import { spawnServe } from '../support/serve.ts';
import { webhookWithSecrets } from './secrets.ts';

function rotate(which: string, { dataDir }) {
  const args = [packagePath('dist/cli.js'), 'rotate', which, '--data', dataDir];
  const child = execFile(process.execPath, args, { env: {} });
  const command = { output: '', exited: once(child, 'close').then(([code]) => code), stop: () => void child.kill() };
  for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (text) => (command.output += text));
  onTestFinished(command.stop);
  return command;
}

test('under serve, both keys rotate, also after an interruption, and the old ones are then refused', async () => {
  let serve = await startServe();
  const { dataDir, url } = serve;
  const saved = () => parseEnv(readFileSync(keysFile(dataDir), 'utf8'));
  async function restart(env = {}) {
    await serve.stop();
    serve = await startServe({ dataDir, env, args: ['--port', new URL(url).port] });
  }
  const expectRelay = await webhookWithSecrets(serve);
  const old = saved();

  const interrupted = rotate('master-key', serve);
  await until(() => interrupted.output.includes('Restart "postern serve"'));
  interrupted.stop();
  const { POSTERN_MASTER_KEY: next } = saved();
  await expectRelay();

  const resumed = rotate('master-key', serve);
  await until(() => resumed.output.includes('Restart "postern serve"'));
  await restart({ POSTERN_PREVIOUS_MASTER_KEY: old.POSTERN_MASTER_KEY });
  expect([await resumed.exited, resumed.output]).toEqual([0, expect.stringContaining('Every secret is now encrypted')]);
  expect(await rotate('admin-key', serve).exited).toBe(0);
  expect(saved().POSTERN_MASTER_KEY).toBe(next);
  expect(saved().POSTERN_PREVIOUS_MASTER_KEY).toBeUndefined();
  expect(Object.values(saved())).toContain(old.POSTERN_MASTER_KEY);
  for (const key of [next, old.POSTERN_MASTER_KEY]) expect(interrupted.output + resumed.output).not.toContain(key);

  await restart();
  await expectRelay();
  expect((await serve.api('GET', '/webhooks')).status).toBe(200);
  expect((await serve.api('GET', '/webhooks', undefined, { key: old.POSTERN_ADMIN_KEY })).status).toBe(401);

  await serve.stop();
  const outdated = spawnServe({ dataDir, env: { POSTERN_MASTER_KEY: old.POSTERN_MASTER_KEY } });
  expect([await outdated.exited, outdated.output]).toEqual([
    1,
    expect.stringContaining('is not the key that encrypts'),
  ]);
}, 120_000);
