import { Cron } from 'croner';

type Timing = Record<'cron' | 'timeZone', string>;

/** The first due time after `time`, or null if there is none. */
export function dueAfter({ cron, timeZone }: Timing, time: number): number | null {
  const pattern = new Cron(cron, { timezone: timeZone, mode: '5-part' });
  return pattern.nextRun(new Date(time))?.getTime() ?? null;
}
