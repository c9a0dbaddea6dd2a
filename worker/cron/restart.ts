import type { Env } from '../env.ts';
import { continueRebuild, renewLogMark } from '../log/rebuild.ts';
import { resumeRowSends } from '../rows/upkeep.ts';
import { wakeBulkJobs, wakeLedgersAfter } from './wake.ts';

/** On one machine, all that was under way before a restart is known to have stopped, so no lease need run out. */
export async function resumeAfterRestart(env: Env, stoppedAt: number) {
  await wakeBulkJobs(env, stoppedAt);
  await resumeRowSends(env, Date.now(), stoppedAt);
  let after: string | undefined = '';
  while (after !== undefined) after = await wakeLedgersAfter(env, after, stoppedAt);
  // The log may have been replaced or upgraded meanwhile. Bulk jobs wait for its rebuild.
  await renewLogMark(env, Date.now());
  if (await continueRebuild(env)) await wakeBulkJobs(env, stoppedAt);
}
