import { expect, test } from 'vitest';
import { readEnvironment } from './environment.ts';

const local = { host: '127.0.0.1' };
const LOOPBACK = ['127.0.0.0/8', '::1/128'];

test.each([
  ['a loopback host', local, {}, LOOPBACK],
  ['an IPv6 loopback host', { host: '::1' }, {}, LOOPBACK],
  ['every address', { host: '0.0.0.0' }, {}, []],
  ['a proxy', { ...local, clientIpHeader: 'X-Real-IP' }, {}, []],
  ['a public URL', local, { POSTERN_PUBLIC_URL: 'https://hooks.example.com' }, []],
  ['a blank public URL', local, { POSTERN_PUBLIC_URL: '' }, LOOPBACK],
  ['an empty list', local, { POSTERN_PRIVATE_TARGETS: '' }, []],
  ['a list', local, { POSTERN_PRIVATE_TARGETS: ' 10.0.0.0/8, fd00::1, ' }, ['10.0.0.0/8', 'fd00::1/128']],
])('private targets with %s', (_name, options, env, ranges) => {
  const { variables, reachable } = readEnvironment(options, env);
  expect(variables.POSTERN_PRIVATE_TARGETS).toBe(ranges.join(','));
  expect(reachable).toEqual(['public', ...ranges]);
});

test.each([
  [local, { fixed: '127.0.0.1' }],
  [{ host: '::1' }, { fixed: '127.0.0.1' }],
  [{ host: '0.0.0.0' }, {}],
  [{ host: '192.0.2.1' }, {}],
  [{ ...local, clientIpHeader: 'X-Real-IP' }, { header: 'X-Real-IP' }],
])("a caller's address under %j is %j", (options, expected) => {
  expect(readEnvironment(options, {}).clientAddress).toEqual(expected);
});

test("the Worker gets Postern's own variables and no others", () => {
  const env = { POSTERN_ADMIN_KEY: 'key\r', POSTERN_API_KEY: 'other', POSTERN_URL: 'https://example.com', HOME: '/' };
  expect(readEnvironment({ host: '0.0.0.0' }, env).variables).toEqual({
    POSTERN_ADMIN_KEY: 'key',
    POSTERN_PRIVATE_TARGETS: '',
  });
});
