// Deployed, names are looked up by DNS over HTTPS. Here a stand-in answers every request that the Worker makes.
import { join } from 'node:path';
import { Miniflare, Response } from 'miniflare';
import { expect, onTestFinished, test } from 'vitest';
import { bundleWorker } from '../../scripts/bundle.js';
import { tempFolder } from '../support/lifetime.ts';

const address = (data: string, type = 1) => ({ type, TTL: 5, data });
const ALIAS = address('elsewhere.example.com.', 5);
const RECORDS = {
  public: { A: [address('93.184.216.34')] },
  aliased: { A: [ALIAS, address('10.0.0.1')], AAAA: [ALIAS] },
  six: { AAAA: [address('fd00::1', 28)] },
};

test('refuses private addresses behind names and aliases, and outlasts a resolver that goes down', async () => {
  const modulesRoot = tempFolder();
  const scriptPath = join(modulesRoot, 'worker.js');
  await bundleWorker('test/relay/lookup-worker.ts', scriptPath);
  let resolverIsUp = true;
  const runtime = new Miniflare({
    cf: false,
    modulesRoot,
    modules: [{ type: 'ESModule', path: scriptPath }],
    compatibilityDate: '2026-04-20',
    compatibilityFlags: ['nodejs_compat'],
    outboundService({ url }) {
      const { searchParams } = new URL(url);
      const records = RECORDS[searchParams.get('name')!.split('.')[0]];
      const answer = {
        Status: records ? 0 : 3,
        Question: [{ name: 'x', type: 1 }],
        Answer: records?.[searchParams.get('type')!],
      };
      return resolverIsUp ? Response.json(answer) : new Response('down', { status: 502 });
    },
  });
  onTestFinished(() => runtime.dispose());
  const look = async (host: string, laterMs = 0) =>
    (await runtime.dispatchFetch(`http://localhost/?host=${host}&laterMs=${laterMs}`)).json();

  expect(await look('public.example.com')).toEqual({ addresses: ['93.184.216.34'] });
  expect(await look('unknown.example.com')).toEqual({ addresses: [] });
  expect(await look('aliased.example.com')).toMatchObject({ problem: expect.stringContaining('private address') });
  expect(await look('six.example.com')).toMatchObject({ problem: expect.stringContaining('private address') });
  expect(await look('93.184.216.34')).toMatchObject({ problem: expect.stringContaining('must have a host name') });
  resolverIsUp = false;
  expect(await look('public.example.com', 120_000)).toEqual({ addresses: ['93.184.216.34'] });
  expect(await look('new.example.com')).toEqual({});
});
