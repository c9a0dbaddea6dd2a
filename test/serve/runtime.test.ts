import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../cli/package-path.ts';
import { startRuntime } from '../../cli/runtime/runtime.ts';
import { startReceiver } from '../support/index.ts';
import { tempFolder } from '../support/lifetime.ts';

async function startProbe(options = {}) {
  const runtime = await startRuntime({
    bundle: packagePath('test/serve/probe-worker.js'),
    host: '127.0.0.1',
    port: 0,
    dataDir: tempFolder(),
    variables: {},
    clientAddress: {},
    reachable: [],
    resolve: () => [],
    log: () => {},
    ...options,
  });
  onTestFinished(runtime.stop);
  const see = async (headers, path = '/') => (await fetch(runtime.url + path, { headers })).json();
  return { url: runtime.url, see };
}

const claims = {
  'CF-Connecting-IP': '192.0.2.1',
  'CF-Connecting-IPv6': '2001:db8::1',
  'X-Forwarded-For': '192.0.2.2',
  'MF-CF-Blob': '{"clientIp":"192.0.2.3:80"}',
  'MF-Original-URL': 'https://example.com/elsewhere',
  'MF-Route-Override': 'other',
};

test.each([
  [{ fixed: '127.0.0.1' }, '127.0.0.1'],
  [{}, undefined],
  [{ header: 'X-Real-IP' }, undefined],
  [{ header: 'CF-Connecting-IP' }, '192.0.2.1'],
])('with the address from %j, a client that makes claims is %s', async (clientAddress, address) => {
  const { url, see } = await startProbe({ clientAddress });
  const seen = await see(claims);

  expect(seen).toMatchObject({ url: `${url}/`, cf: null });
  expect(seen.headers['cf-connecting-ip']).toBe(address);
  expect(Object.keys(seen.headers).filter((name) => /^mf-|ipv6/.test(name))).toEqual([]);
});

test("behind a proxy, the address is the last one in the proxy's header", async () => {
  const { see } = await startProbe({ clientAddress: { header: 'X-Forwarded-For' } });
  const addressOf = async (list) => (await see({ 'X-Forwarded-For': list })).headers['cf-connecting-ip'];

  expect(await addressOf('192.0.2.9, 198.51.100.7')).toBe('198.51.100.7');
  expect(await addressOf('198.51.100.7:4711')).toBe('198.51.100.7');
  expect(await addressOf('192.0.2.9,2001:db8::7')).toBe('2001:db8::7');
  expect(await addressOf('[2001:db8::7]:4711')).toBe('2001:db8::7');
  expect(await addressOf('192.0.2.9,')).toBeUndefined();
});

test("Miniflare's routes and a broken control header mean nothing", async () => {
  const { url, see } = await startProbe();
  for (const path of ['/cdn-cgi/handler/scheduled', '/cdn-cgi/mf/scheduled', '/cdn-cgi/platform-proxy']) {
    expect((await see({ 'MF-CF-Blob': '{', 'MF-Op': 'GET' }, path)).url).toBe(url + path);
  }
});

test.each([
  [['public'], 502, 0],
  [['public', '127.0.0.0/8'], 200, 1],
])('where %j is reachable, a request to loopback ends in %i', async (reachable, status, arrivals) => {
  const receiver = await startReceiver();
  const { url } = await startProbe({ reachable });
  expect((await fetch(`${url}/?target=${receiver.url}`)).status).toBe(status);
  expect(receiver.requests).toHaveLength(arrivals);
});

test('the resolver tells a name that does not exist from a lookup that failed', async () => {
  const names = { 'a.example.com': ['192.0.2.1'], 'b.example.com': [] };
  const { url, see } = await startProbe({ resolve: (name) => names[name] ?? Promise.reject(new Error('no answer')) });

  expect(await see({}, '/?name=a.example.com')).toEqual(['192.0.2.1']);
  expect(await see({}, '/?name=b.example.com')).toEqual([]);
  expect((await fetch(`${url}/?name=c.example.com`)).status).toBe(502);
});
