// What the log lacks of the events that a bulk job takes.
import { eq } from 'drizzle-orm';
import type { BulkRequest } from '../../core/api/bulk.ts';
import { REBUILDING } from '../../core/api/log-gaps.ts';
import { parseLedgerId, timeOfStamp } from '../../core/ids.ts';
import { bulkJobs, type WorkspaceRow, workspaces } from '../../core/tables/settings.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { type GapFilter, logGaps } from '../log/gaps.ts';
import { actionFilter, replayFilter, resumeFilter } from './selection.ts';

function filterOf(request: BulkRequest): GapFilter {
  if (request.action === 'replay') return replayFilter(request);
  return request.action === 'resume' ? resumeFilter(request) : actionFilter(request);
}

function arrivalTime(id: string) {
  const ref = parseLedgerId('evt', id) ?? parseLedgerId('dlv', id) ?? parseLedgerId('run', id);
  return ref ? timeOfStamp(ref.seq) : 0;
}

/** What lies before `cursor` is done, so a gap there does not matter. */
export function gapsOf(env: Env, workspace: WorkspaceRow, request: BulkRequest, cursor = '') {
  const filter = filterOf(request);
  const oldestNamed = Math.min(...(request.eventIds ?? ['']).map(arrivalTime));
  return logGaps(env, [workspace], { ...filter, from: Math.max(filter.from ?? 0, oldestNamed, arrivalTime(cursor)) });
}

/** Notes on the job what the log lacks now, and says whether the job has to wait for a rebuild. Cron wakes it again. */
export async function mustWaitForLog(env: Env, job: typeof bulkJobs.$inferSelect) {
  const db = settingsDb(env);
  const [workspace] = await db.select().from(workspaces).where(eq(workspaces.id, job.workspaceId));
  const found = workspace ? await gapsOf(env, workspace, job.request, job.cursor) : [];
  // Rows that the job has passed over stay missing from it, whatever becomes of the log.
  const dropped = [...found, ...job.gaps].find(({ reason }) => reason === 'log_full');
  const gaps = [...found.filter((gap) => gap === REBUILDING), ...(dropped ? [dropped] : [])];
  if (JSON.stringify(gaps) !== JSON.stringify(job.gaps))
    await db.update(bulkJobs).set({ gaps }).where(eq(bulkJobs.id, job.id));
  return gaps.includes(REBUILDING);
}
