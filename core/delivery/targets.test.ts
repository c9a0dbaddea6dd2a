import { describe, expect, test } from 'vitest';
import { inRanges, parseAddress, parseRange, parseRanges } from '../ingress/addresses.ts';
import { hostOf, targetProblem, urlProblem } from './targets.ts';

function problem(text, { resolves = [], allowed = [] } = {}) {
  const url = new URL(text);
  return targetProblem(url, parseAddress(hostOf(url)) ? [hostOf(url)] : resolves, parseRanges(allowed));
}

describe('targets', () => {
  test.each([
    '127.0.0.1',
    '127.1',
    '0x7f.1',
    '2130706433',
    '017700000001',
    '0',
    '①②⑦.0.0.1',
    '%31%32%37.0.0.1',
    '127.0.0.1.',
    '10.0.0.1',
    '172.16.0.1',
    '192.168.1.1',
    '169.254.169.254',
    '100.64.0.1',
    '224.0.0.1',
    '255.255.255.255',
    '[::]',
    '[::1]',
    '[::ffff:127.0.0.1]',
    '[::7f00:1]',
    '[fe80::1]',
    '[fd00::1]',
    '[64:ff9b::7f00:1]',
    '[2002:7f00:1::]',
    'localhost',
    'LOCALHOST.',
    'a.localhost',
    'printer.local',
    'db.internal',
    'db.internal.',
    'intranet',
  ])('%s is private', (host) => {
    expect(problem(`https://${host}/hook`)).toMatch(/is a private (address|name)/);
  });

  test('a name is judged by every address that it resolves to, and may not resolve yet', () => {
    expect(problem('https://example.com', { resolves: ['93.184.215.14', '2606:2800::1'] })).toBeUndefined();
    expect(problem('https://example.com')).toBeUndefined();
    expect(problem('https://example.com', { resolves: ['93.184.215.14', '::ffff:10.0.0.1'] })).toMatch(
      /resolves to a private/,
    );
  });

  test('plain http reaches only the allowed ranges', () => {
    const allowed = ['10.1.0.0/16'];
    expect(problem('http://10.1.2.3', { allowed })).toBeUndefined();
    expect(problem('http://db.internal', { allowed, resolves: ['10.1.2.3'] })).toBeUndefined();
    expect(problem('http://10.2.0.1', { allowed })).toMatch(/private/);
    expect(problem('http://example.com', { allowed, resolves: ['93.184.215.14'] })).toBe('must use https');
    expect(problem('http://example.com', { allowed })).toBe('must use https');
  });

  test.each([
    'example.com',
    'ftp://example.com',
    'https:example.com',
    'https:///example.com',
    'https://u:p@example.com',
  ])('%s is no target URL', (text) => expect(urlProblem(text)).toMatch(/^must/));
});

describe('ranges', () => {
  test.each([
    ['192.0.2.1', '192.0.2.1', true],
    ['192.0.2.1', '192.0.2.10', false],
    ['192.0.2.0/24', '::ffff:192.0.2.9', true],
    ['::ffff:192.0.2.0/120', '192.0.2.9', true],
    ['2001:db8::/32', '2001:DB8:0:0::1', true],
    ['::/0', '192.0.2.1', false],
  ])('%s holds %s: %s', (range, address, holds) => {
    expect(inRanges(parseAddress(address), parseRanges([range]))).toBe(holds);
  });

  test.each(['192.0.2', '010.0.0.1', '0x7f.1', '192.0.2.0/33', '::/129', '192.0.2.0/', 'example.com'])(
    '%s is none',
    (line) => {
      expect(parseRange(line)).toBeUndefined();
    },
  );
});
