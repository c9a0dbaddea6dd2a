import { Cron } from 'croner';
import { RESTART_CRON } from '../../core/restart.ts';
import { messageOf } from '../errors.ts';
import { config } from '../runtime/config.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** Miniflare fires no cron triggers, so this does. The first resumes what was under way at `stoppedAt`. Returns the function that stops it. */
export function supplyCron(runtime: Pick<Runtime, 'cron'>, stoppedAt: Date) {
  const tick = (cron: string, time = new Date()) =>
    runtime.cron(cron, time).catch((error) => console.error(messageOf(error)));
  void tick(RESTART_CRON, stoppedAt);
  const schedules = config.triggers.crons.map((cron) => new Cron(cron, { utcOffset: 0 }, () => tick(cron)));
  return () => schedules.forEach((schedule) => schedule.stop());
}
