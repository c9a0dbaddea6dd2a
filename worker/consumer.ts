// Reads the three queues. A message that is lost or fails is sent again by its ledger or by cron.
import { startRunners } from './dispatch/runner.ts';
import type { Background, Env } from './env.ts';
import { loggable } from './faults.ts';

const runRowSend = async (env: Env, id: string) => (await import('./rows/job.ts')).runRowSend(env, id);
const runBulkJob = async (env: Env, id: string) => (await import('./bulk/job.ts')).runBulkJob(env, id);

const report = (what: string) => (error: unknown) => console.error(what, loggable(error));

export async function consume(batch: MessageBatch, env: Env, background: Background) {
  const idsUnder = (name: string) =>
    batch.messages.flatMap(({ body }) => {
      const id = (body as Record<string, unknown> | null)?.[name];
      return typeof id === 'string' ? id : [];
    });
  // Not awaited: the next batch would wait for the slowest ledger of this one.
  for (const ledger of new Set(idsUnder('ledger'))) {
    background.waitUntil(startRunners(env, ledger).catch(report('No runner was started; the ledger will ask again.')));
  }
  await Promise.all([
    ...idsUnder('rowSendId').map((id) => runRowSend(env, id).catch(report('A row send stalled; cron resumes it.'))),
    ...idsUnder('bulkJobId').map((id) => runBulkJob(env, id).catch(report('A bulk job stalled; cron resumes it.'))),
  ]);
}
