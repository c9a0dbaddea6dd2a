import { expect, test } from 'vitest';
import { heldCallLimits } from '../limits.ts';
import { isBudgetUsedUp, NO_USAGE, usageAt } from './held-calls.ts';

const { callsPerDay, bytesPerDay } = heldCallLimits;

test.each([
  [{ calls: callsPerDay - 1, bytes: bytesPerDay - 1 }, false],
  [{ calls: callsPerDay, bytes: 0 }, true],
  [{ calls: 1, bytes: bytesPerDay }, true],
])('with %o used, the budget is used up: %s', (used, usedUp) => {
  expect(isBudgetUsedUp({ ...NO_USAGE, ...used })).toBe(usedUp);
});

test('the budget starts again at midnight UTC', () => {
  const midnight = Date.UTC(2030, 0, 2);
  const usage = { ...usageAt(NO_USAGE, Date.UTC(2030, 0, 1, 17)), calls: callsPerDay };
  expect([midnight - 1, midnight].map((now) => usageAt(usage, now).calls)).toEqual([callsPerDay, 0]);
});
