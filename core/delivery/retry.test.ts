import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedText } from '../../test/support/junk.ts';
import { cases } from '../../test/support/properties.ts';
import { retrySchema } from '../api/delivery-policies.ts';
import { isRetried, nextRetryAt, retryAfterSeconds, retryDelaySeconds } from './retry.ts';

const chance = fc.double({ min: 0, max: 0.999, noNaN: true });

test('no wait is below the first delay or above the cap, and none undercuts Retry-After', () => {
  const policies = fc.record({
    delaySeconds: fc.integer({ min: 1, max: 1800 }),
    factor: fc.integer({ min: 1, max: 100 }),
    jitter: chance,
  });
  const property = fc.property(policies, fc.nat(19), chance, fc.nat(1e8), (given, retriesSpent, luck, notBefore) => {
    const policy = retrySchema.parse(given);
    const seconds = retryDelaySeconds(policy, retriesSpent + 1, luck);
    expect(seconds).toBeGreaterThanOrEqual(policy.delaySeconds);
    expect(seconds).toBeLessThanOrEqual(1800);
    expect(nextRetryAt(policy, { retriesSpent, firstTriedAt: 0, notBefore }, 0, luck)).toBeGreaterThanOrEqual(
      notBefore,
    );
  });
  fc.assert(property);
});

test('jitter still spreads waits that have reached the cap', () => {
  const policy = retrySchema.parse({});
  expect([0, 0.5].map((luck) => retryDelaySeconds(policy, 15, luck))).toEqual([1800, 1755]);
});

test('a Retry-After beyond the limit on total time ends the delivery', () => {
  const policy = retrySchema.parse({ maxTotalSeconds: 30 });
  expect(nextRetryAt(policy, { retriesSpent: 0, firstTriedAt: 0, notBefore: 31_000 }, 1000, 0)).toBeNull();
});

test("Cloudflare's 52x counts as no answer", () => {
  const policy = retrySchema.parse({ retryOn: ['no-answer'] });
  expect([null, 522, 530, 500].map((status) => isRetried(policy, status))).toEqual([true, true, true, false]);
});

test.each([
  ['120', 120],
  [' 1.5 ', 1.5],
  ['Thu, 01 Jan 1970 00:01:00 GMT', 60],
  ['Thursday, 01-Jan-70 00:01:00 GMT', 60],
  ['-5', undefined],
  ['soon 5', undefined],
  ['', undefined],
])('Retry-After %j is %s', (header, seconds) => {
  expect(retryAfterSeconds(header, 0)).toBe(seconds);
});

test('a damaged Retry-After is ignored, or is a wait', () => {
  const header = damagedText('120', '1.5', 'Thu, 31 Jan 2030 12:00:00 GMT', '2030-01-31T12:00:00Z');
  const property = fc.property(header, (text) => {
    expect(retryAfterSeconds(text, Date.UTC(2030, 0, 1)) ?? 0).toBeGreaterThanOrEqual(0);
  });
  fc.assert(property, cases(2000));
});
