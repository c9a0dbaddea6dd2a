// A rollup is a bag of named sums for one webhook and one span of time. A destination's are named `name/destinationId`.
import type { Counts } from './api/stats.ts';
import { searchLimits } from './limits.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from './units.ts';

export type Sums = Record<string, number>;

export const rollupSpansMs = { fine: MINUTE_MS, coarse: HOUR_MS };
export const FINE_ROLLUPS_KEPT_MS = searchLimits.minuteCountDays * DAY_MS;

const LATENCY_BOUNDS_MS = [0, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 15_000, 30_000, 120_000];

/** The sums that one timed attempt adds to. */
export function latencySums(durationMs: number): Sums {
  const bound = LATENCY_BOUNDS_MS.find((each) => durationMs <= each) ?? LATENCY_BOUNDS_MS.at(-1);
  return { [`le${bound}`]: 1, durationMs };
}

export function addSums(total: Sums, more: Sums): Sums {
  for (const [name, amount] of Object.entries(more)) total[name] = (total[name] ?? 0) + amount;
  return total;
}

function latencyOf(sums: Sums): Counts['latencyMs'] {
  const histogram = LATENCY_BOUNDS_MS.map((bound) => ({ bound, count: sums[`le${bound}`] ?? 0 }));
  const timed = histogram.reduce((total, { count }) => total + count, 0);
  if (timed === 0) return null;
  const percentile = (share: number) => {
    let rank = share * timed;
    let lower = 0;
    for (const { bound, count } of histogram) {
      if (count >= rank) return Math.round(lower + ((bound - lower) * rank) / count);
      rank -= count;
      lower = bound;
    }
    return lower;
  };
  const mean = Math.round((sums['durationMs'] ?? 0) / timed);
  return { mean, p50: percentile(0.5), p95: percentile(0.95), p99: percentile(0.99) };
}

export function countsOf(sums: Sums): Counts {
  const {
    accepted = 0,
    deduplicated = 0,
    refused = 0,
    released = 0,
    notKept = 0,
    rateLimited = 0,
    filtered = 0,
  } = sums;
  const { attempts = 0, failedAttempts = 0, delivered = 0, deadLettered = 0 } = sums;
  const calls = { accepted, deduplicated, refused, released, notKept, rateLimited, filtered };
  return { ...calls, attempts, failedAttempts, delivered, deadLettered, latencyMs: latencyOf(sums) };
}
