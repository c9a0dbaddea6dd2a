import { ListChecks } from 'lucide-react';
import type { BulkJobView } from '~core/api/bulk.ts';
import { usePages } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { humanize } from '~/lib/format.ts';
import { Badge } from '~/ui/badge.tsx';
import { Page } from '~/ui/page.tsx';
import { Empty } from '~/ui/states.tsx';
import { type Column, Frame, PagedTable } from '~/ui/table.tsx';
import { Time } from '~/ui/time.tsx';
import { describeJob, StopJob } from './bulk-progress.tsx';

const TONES = { running: 'warn', done: 'good', stopped: 'neutral' } as const;

const columns: Column<BulkJobView>[] = [
  {
    title: 'Status',
    className: 'w-26',
    cell: ({ status }) => (
      <Badge dot tone={TONES[status]}>
        {humanize(status)}
      </Badge>
    ),
  },
  { title: 'Progress', className: 'whitespace-normal', cell: describeJob },
  { title: 'Started', className: 'w-36 text-muted max-sm:hidden', cell: ({ createdAt }) => <Time time={createdAt} /> },
  { title: '', className: 'w-18 text-right', cell: (job) => <StopJob job={job} /> },
];

const empty = (
  <Empty icon={ListChecks} title="No bulk jobs">
    Tick events or choose a group of dead letters to replay, redeliver or cancel many at once.
  </Empty>
);

export default function BulkJobsPage() {
  const list = usePages<BulkJobView>('/bulk-jobs', { workspaceId: useSession().workspace.id }, { live: true });
  return (
    <Page title="Bulk jobs" crumbs={[{ label: 'Events', to: '/events' }]} about="Those of the last 30 days.">
      <Frame>
        <PagedTable label="Bulk jobs" list={list} columns={columns} empty={empty} />
      </Frame>
    </Page>
  );
}
