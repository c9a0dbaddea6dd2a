import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedText } from '../../test/support/junk.ts';
import { cases } from '../../test/support/properties.ts';
import { targetProblem, urlProblem } from '../delivery/targets.ts';
import { inRanges, isPublic, parseAddress, parseRange } from './addresses.ts';

test('a damaged range is refused, or holds its own address', () => {
  const text = damagedText('192.0.2.7', '192.0.2.0/24', '2001:db8::1/64', '::ffff:192.0.2.1/120', 'fe80::1%eth0');
  const property = fc.property(text, (given) => {
    const range = parseRange(given);
    expect(!range || inRanges(range[0], [range])).toBe(true);
  });
  fc.assert(property, cases(2000));
});

test('an IPv4 address is judged the same when it is written as IPv6', () => {
  const property = fc.property(fc.ipV4(), (text) => {
    const [plain, mapped] = [parseAddress(text), parseAddress(`::ffff:${text}`)];
    expect([String(mapped), isPublic(mapped)]).toEqual([text, isPublic(plain)]);
  });
  fc.assert(property, cases(500));
});

test('a damaged URL whose host resolves to loopback is never a target', () => {
  const text = damagedText('https://example.com:8443/a?b=c', 'https://[2001:db8::1]/', 'http://192.0.2.1/');
  const property = fc.property(text, (url) => {
    expect(urlProblem(url) ?? targetProblem(new URL(url), ['127.0.0.1'], [])).toBeTypeOf('string');
  });
  fc.assert(property, cases(2000));
});
