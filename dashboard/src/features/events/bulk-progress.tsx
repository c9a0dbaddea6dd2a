import { X } from 'lucide-react';
import type { BulkJobView } from '~core/api/bulk.ts';
import type { Page } from '~core/api/common.ts';
import { countOf, units } from '~core/api/left-out.ts';
import { api } from '~/api/client.ts';
import { useAction, useResource } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { formatCount } from '~/lib/format.ts';
import { createStore } from '~/lib/store.ts';
import { Button, IconButton } from '~/ui/button.tsx';
import { describeGap } from '~/ui/log-gaps.tsx';

/** The jobs that were started in this tab, which stay in view after their end. */
export const watchedJobs = createStore<string[]>([]);

const DONE = { replay: 'replayed', redeliver: 'queued again', cancel: 'cancelled', resume: 'resumed' };

export function describeJob({ action, applied, total, leftOut, incomplete = [] }: BulkJobView) {
  const done = `${formatCount(applied)} of ${countOf(units[action], total)} ${DONE[action]}.`;
  return [done, ...leftOut.map(({ message }) => message), ...incomplete.map(describeGap)].join(' ');
}

export function StopJob({ job }: { job: BulkJobView }) {
  const { can } = useSession();
  const stop = useAction(() => api.post(`/bulk-jobs/${job.id}/stop`));
  if (job.status !== 'running' || !can('events:write')) return null;
  return (
    <Button small busy={stop.isPending} onClick={() => stop.mutate()}>
      Stop
    </Button>
  );
}

const STATES = { running: 'Working', done: 'Done', stopped: 'Stopped' };

function Progress({ job }: { job: BulkJobView }) {
  const share = job.status === 'done' ? 100 : Math.min(100, (100 * (job.applied + job.passedOver)) / (job.total || 1));
  const dismiss = () => watchedJobs.set(watchedJobs.get().filter((id) => id !== job.id));
  return (
    <div className="flex items-center gap-3 rounded-lg border bg-sunken py-1.5 pr-1.5 pl-4">
      <p role="status" className="min-w-0 flex-1">
        <span className="font-medium">{STATES[job.status]}:</span> {describeJob(job)}
      </p>
      <div
        role="progressbar"
        aria-label="Bulk job"
        aria-valuenow={Math.round(share)}
        className="h-1.5 w-1/5 rounded-full bg-line"
      >
        <div className="h-full rounded-full bg-accent transition-[width]" style={{ width: `${share}%` }} />
      </div>
      <StopJob job={job} />
      {job.status !== 'running' && <IconButton icon={X} label="Hide this job" onClick={dismiss} />}
    </div>
  );
}

export function BulkProgress() {
  const watched = watchedJobs.use();
  const jobs = useResource<Page<BulkJobView>>(
    '/bulk-jobs',
    { workspaceId: useSession().workspace.id, limit: 10 },
    { everyMs: (page) => (page?.data.some(({ status }) => status === 'running') ? 700 : false) },
  );
  return jobs.data?.data
    .filter(({ id, status }) => status === 'running' || watched.includes(id))
    .map((job) => <Progress key={job.id} job={job} />);
}
