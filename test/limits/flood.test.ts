import { expect, test } from 'vitest';
import { floodLimits } from '../../core/limits.ts';
import { triage } from '../../worker/ingress/shedding.ts';

const { burstCalls, callsPerSecond, bytesPerCall } = floodLimits;
const START = Date.UTC(2030, 0);

const keptOf = (ledger: string, bodyBytes: number, now: number) =>
  Array.from({ length: burstCalls + 1 }, () => triage(ledger, bodyBytes, false, now)).filter(
    (action) => action === 'keep',
  ).length;

test.each([
  [0, burstCalls],
  [bytesPerCall, burstCalls],
  [bytesPerCall + 1, burstCalls / 2],
])('of a burst of refused calls with %i bytes, %i are kept', (bodyBytes, kept) => {
  expect(keptOf(`ledger ${bodyBytes}`, bodyBytes, START)).toBe(kept);
});

test('after the burst, so many a second are kept', () => {
  expect([START, START + 1000].map((now) => keptOf('flooded', 0, now))).toEqual([burstCalls, callsPerSecond]);
});
