import { Link } from '@tanstack/react-router';
import { Play, Workflow } from 'lucide-react';
import { useState } from 'react';
import type { RunSummary } from '~core/api/run.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { usePages } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { BulkDialog } from '~/features/events/bulk-dialog.tsx';
import { BulkProgress } from '~/features/events/bulk-progress.tsx';
import { WebhookFilter } from '~/features/events/event-filters.tsx';
import { Reason } from '~/features/events/status.tsx';
import { Name } from '~/features/webhooks/names.ts';
import { formatCount, plural } from '~/lib/format.ts';
import { Badge } from '~/ui/badge.tsx';
import { Button, buttonClass } from '~/ui/button.tsx';
import { FilterBar, FilterSelect, TimeFilter, useFilters } from '~/ui/filters.tsx';
import { Empty } from '~/ui/states.tsx';
import { type Column, Frame, PagedTable, rowOpener } from '~/ui/table.tsx';
import { Time } from '~/ui/time.tsx';
import { CorrelationFilter, durationOf, TriggerBadge } from './cells.tsx';
import { RUN_LOOKS, RunBadge } from './status.tsx';

const columnsOf = (ofOneWebhook: boolean): Column<RunSummary>[] => [
  { title: 'Status', className: 'w-30', cell: ({ status }) => <RunBadge status={status} /> },
  {
    title: ofOneWebhook ? 'Run' : 'Webhook',
    cell: (run) => (
      <>
        <span className="flex items-center gap-2">
          <Link to={`/runs/${run.id}`} {...rowOpener}>
            {ofOneWebhook ? <code className="font-normal">{run.id}</code> : <Name id={run.webhookId} />}
          </Link>
          <TriggerBadge run={run} />
          {run.warningCount > 0 && run.status !== 'failed' && (
            <Badge tone="warn">{plural(run.warningCount, 'warning')}</Badge>
          )}
        </span>
        <span className="text-xs text-muted sm:hidden">
          <Time time={run.createdAt} />
        </span>
      </>
    ),
  },
  { title: 'Reason', className: 'max-lg:hidden', cell: ({ reason }) => <Reason>{reason}</Reason> },
  {
    title: 'Steps',
    className: 'w-16 text-right tabular-nums max-lg:hidden',
    cell: ({ stepCount }) => formatCount(stepCount),
  },
  { title: 'Took', className: 'w-20 text-right tabular-nums max-sm:hidden', cell: durationOf },
  {
    title: 'Started',
    className: 'w-36 text-right text-muted max-sm:hidden',
    cell: ({ createdAt }) => <Time time={createdAt} />,
  },
];

export default function RunList({ webhook }: { webhook?: WebhookView }) {
  const { workspace, can } = useSession();
  const filters = useFilters(['correlationId', 'status', 'webhookId', 'from', 'to']);
  const { status, ...others } = filters.values;
  const where = { ...others, ...(webhook && { webhookId: webhook.id }) };
  // A correlation id is looked for in every workspace.
  const workspaceId = filters.values['correlationId'] ? undefined : workspace.id;
  const list = usePages<RunSummary>('/runs', { ...where, workspaceId, status }, { live: true });
  const [resuming, setResuming] = useState(false);
  const draw = webhook && (
    <Link to={`/webhooks/${webhook.id}/flow`} className={buttonClass()}>
      Open the flow
    </Link>
  );
  const empty = filters.isNarrowed ? (
    <Empty icon={Workflow} title="No runs match" />
  ) : (
    <Empty icon={Workflow} title="No runs yet" action={draw}>
      Each event of a webhook with a flow or a link makes a run, with every step's input and output.
    </Empty>
  );
  return (
    <div className="stack gap-3">
      <FilterBar filters={filters}>
        <CorrelationFilter />
        <FilterSelect
          name="status"
          label="Status"
          choices={Object.entries(RUN_LOOKS).map(([each, { label }]) => [each, label])}
        />
        {!webhook && <WebhookFilter />}
        <TimeFilter />
        {can('events:write') && (!status || status === 'failed') && (
          <Button icon={Play} onClick={() => setResuming(true)}>
            Resume failed…
          </Button>
        )}
      </FilterBar>
      <BulkProgress />
      <Frame>
        <PagedTable label="Runs" list={list} columns={columnsOf(Boolean(webhook))} empty={empty} />
      </Frame>
      {resuming && (
        <BulkDialog
          plan={{ action: 'resume', filter: { ...where, workspaceId: workspace.id } }}
          onClose={() => setResuming(false)}
        />
      )}
    </div>
  );
}
