import { expect, test } from 'vitest';
import { floodLimits } from '../../core/limits.ts';
import { SECOND_MS } from '../../core/units.ts';
import { refusalDelayMs } from '../../worker/ingress/shedding.ts';

const { burstCalls, promptRefusalsPerSecond, refusalDelaySeconds } = floodLimits;

const promptOf = (calls: number, ledger: string, now: number) =>
  Array.from({ length: calls }, () => refusalDelayMs(ledger, now)).filter((ms) => ms === 0).length;

test("only the refusals past a webhook's allowance are delayed", () => {
  expect(promptOf(1000, 'flooded', 0)).toBe(burstCalls);
  expect(refusalDelayMs('flooded', 0)).toBe(refusalDelaySeconds * SECOND_MS);
  expect(promptOf(1, 'quiet', 0)).toBe(1);
  expect(promptOf(1000, 'flooded', SECOND_MS)).toBe(promptRefusalsPerSecond);
});
