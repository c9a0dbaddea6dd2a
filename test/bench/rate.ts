import { settingsLimits } from '../../core/limits.ts';
import { percentile, type Settings } from './compare.ts';
import { sendMany } from './sender.ts';
import type { Target } from './target.ts';

/** For a destination whose `maxConcurrency` must not be what is measured. */
export const FULL_SPEED = { maxConcurrency: settingsLimits.concurrency };

/** From `startedAt` to the last arrival. */
export const ratePerSecond = (arrivals: number[], startedAt: number) =>
  arrivals.length / ((percentile(arrivals, 100) - startedAt) / 1000);

/** At full load. As many events again go first, unmeasured, so that the runtime has compiled what it runs. */
export async function measureRate(to: string | string[], target: Target, { events, connections }: Settings) {
  await target.timesOf(await sendMany(to, events, connections));
  const startedAt = performance.now();
  const sent = await sendMany(to, events, connections);
  return { sent, rate: ratePerSecond(await target.timesOf(sent), startedAt) };
}
