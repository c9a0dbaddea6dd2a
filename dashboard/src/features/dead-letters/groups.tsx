import { Link } from '@tanstack/react-router';
import { Ban, CircleCheck, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import type { z } from 'zod';
import type { Page } from '~core/api/common.ts';
import { deadLetterCauses, type deadLetterGroupSchema } from '~core/api/delivery.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import type { Query } from '~/api/client.ts';
import { LIVE_MS, useResource } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { RecoveryNotice } from '~/features/destinations/recovery-notice.tsx';
import { BulkDialog, type BulkPlan } from '~/features/events/bulk-dialog.tsx';
import { BulkProgress } from '~/features/events/bulk-progress.tsx';
import { DestinationFilter, TypeFilter, WebhookFilter } from '~/features/events/event-filters.tsx';
import { deliveryLogLink } from '~/features/events/links.ts';
import { describeCause } from '~/features/events/status.tsx';
import { Name, useName } from '~/features/webhooks/names.ts';
import { formatCount, sentence } from '~/lib/format.ts';
import type { Search } from '~/lib/hooks.ts';
import { Button } from '~/ui/button.tsx';
import { Card } from '~/ui/card.tsx';
import { FilterBar, TimeFilter, useFilters } from '~/ui/filters.tsx';
import { Menu } from '~/ui/menu.tsx';
import { Empty, Loaded } from '~/ui/states.tsx';
import { Frame } from '~/ui/table.tsx';
import { Ago } from '~/ui/time.tsx';

type Group = z.output<typeof deadLetterGroupSchema>;
type Act = (action: BulkPlan['action'], narrowing: Query) => void;

function GroupRow({ group, shown, act }: { group: Group; shown: Search; act: Act | false }) {
  const { webhookId, destinationId, cause, reason, count, lastFailedAt } = group;
  const { type, from, to } = shown;
  const its = { destinationId, cause, reason };
  const destinationName = useName(destinationId);
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <span className="min-w-10 rounded-md bg-bad-soft px-2 py-2 text-center font-semibold text-bad tabular-nums">
        {formatCount(count)}
      </span>
      <div className="min-w-0 flex-1 basis-52 wrap-anywhere">
        <Link
          {...deliveryLogLink(destinationId, { type, from, to, cause, reason, status: 'failed' })}
          className="font-medium hover:underline"
        >
          {sentence(reason)}
        </Link>
        <p className="text-muted">
          <Name id={webhookId} /> → {destinationName} · last failed <Ago time={lastFailedAt} />
        </p>
      </div>
      {act && (
        <div className="ml-auto flex items-center gap-1">
          <Button small icon={RefreshCw} onClick={() => act('redeliver', its)}>
            Redeliver
          </Button>
          <Menu items={[{ label: 'Dismiss', icon: Ban, run: () => act('cancel', its) }]} />
        </div>
      )}
    </li>
  );
}

/** The workspace's failed deliveries, or one webhook's, by cause. */
export default function DeadLetters({ webhook }: { webhook?: WebhookView }) {
  const { workspace, can } = useSession();
  const filters = useFilters(['webhookId', 'destinationId', 'type', 'from', 'to']);
  const filter = { ...filters.values, ...(webhook ? { webhookId: webhook.id } : { workspaceId: workspace.id }) };
  const groups = useResource<Page<Group>>('/dead-letters', filter, { everyMs: LIVE_MS });
  const [plan, setPlan] = useState<BulkPlan>();
  const act: Act | false =
    can('events:write') &&
    ((action, narrowing) =>
      setPlan({
        action,
        filter: { ...filter, cause: deadLetterCauses.join(), ...narrowing, status: 'failed' },
      }));

  return (
    <div className="stack gap-3">
      <FilterBar filters={filters}>
        {!webhook && <WebhookFilter />}
        <DestinationFilter webhookId={webhook?.id ?? filters.values['webhookId']} />
        <TypeFilter />
        <TimeFilter />
        {act && Boolean(groups.data?.data.length) && (
          <div className="order-last ml-auto flex items-center gap-1">
            <Button variant="primary" icon={RefreshCw} onClick={() => act('redeliver', {})}>
              Redeliver all
            </Button>
            <Menu items={[{ label: 'Dismiss all', icon: Ban, run: () => act('cancel', {}) }]} />
          </div>
        )}
      </FilterBar>
      <BulkProgress />
      {Boolean(groups.data?.data.length) && <RecoveryNotice filter={filter} />}
      <Loaded query={groups}>
        {({ data }) =>
          data.length === 0 ? (
            <Frame>
              <Empty icon={CircleCheck} title={filters.isNarrowed ? 'No dead letters match' : 'No dead letters'}>
                A failed delivery is listed here until it is redelivered or dismissed.
              </Empty>
            </Frame>
          ) : (
            [...Map.groupBy(data, ({ cause }) => cause)].map(([cause, ofCause]) => (
              <Card key={cause} title={describeCause(cause).name} about={describeCause(cause).about} flush>
                <ul className="divide-y">
                  {ofCause.map((group) => (
                    <GroupRow
                      key={`${group.destinationId} ${group.reason}`}
                      group={group}
                      shown={filters.values}
                      act={act}
                    />
                  ))}
                </ul>
              </Card>
            ))
          )
        }
      </Loaded>
      {plan && <BulkDialog plan={plan} onClose={() => setPlan(undefined)} />}
    </div>
  );
}
