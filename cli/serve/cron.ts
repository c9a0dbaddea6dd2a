import { Cron } from 'croner';
import { messageOf } from '../errors.ts';
import { config } from '../runtime/config.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** Miniflare fires no cron triggers, so this does. Returns the function that stops it. */
export function supplyCron(runtime: Pick<Runtime, 'cron'>) {
  const tick = (cron: string) => runtime.cron(cron, new Date()).catch((error) => console.error(messageOf(error)));
  const schedules = config.triggers.crons.map((cron) => new Cron(cron, { utcOffset: 0 }, () => tick(cron)));
  return () => schedules.forEach((schedule) => schedule.stop());
}
