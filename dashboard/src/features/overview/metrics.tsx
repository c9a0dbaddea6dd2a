import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { lazy, Suspense, useState } from 'react';
import { isoTime } from '~core/api/common.ts';
import type { Counts, Stats } from '~core/api/stats.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { DAY_MS, HOUR_MS, HOUR_SECONDS } from '~core/units.ts';
import { api } from '~/api/client.ts';
import { useSession } from '~/app/session.ts';
import { DestinationFilter } from '~/features/events/event-filters.tsx';
import { deliveryLogLink } from '~/features/events/links.ts';
import { formatCount, formatMs, plural } from '~/lib/format.ts';
import { useUrlState } from '~/lib/hooks.ts';
import { Figures } from '~/ui/card.tsx';
import { Segments } from '~/ui/inputs.tsx';
import { Loaded, Loading } from '~/ui/states.tsx';
import type { Series } from './chart.tsx';

const Chart = lazy(() => import('./chart.tsx'));

const ONE_HOUR = { name: '1h', label: '1 hour', ms: HOUR_MS, intervalSeconds: 60 };
const ONE_DAY = { name: '24h', label: '24 hours', ms: DAY_MS, intervalSeconds: HOUR_SECONDS / 2 };
const SPANS = [
  ONE_HOUR,
  ONE_DAY,
  { name: '7d', label: '7 days', ms: 7 * DAY_MS, intervalSeconds: 3 * HOUR_SECONDS },
  { name: '30d', label: '30 days', ms: 30 * DAY_MS, intervalSeconds: 12 * HOUR_SECONDS },
];

const TRAFFIC: Series[] = [
  { label: 'Accepted', colour: 'accent', read: ({ accepted }) => accepted },
  { label: 'Repeats', colour: 'edge', read: ({ deduplicated }) => deduplicated },
  { label: 'Rate limited', colour: 'lamp', read: ({ rateLimited }) => rateLimited },
  {
    label: 'Refused',
    colour: 'bad',
    read: ({ refused }) => refused,
    note: ({ released }) => released > 0 && `(${formatCount(released)} released since)`,
  },
];
const ATTEMPTS: Series[] = [
  { label: 'Failed', colour: 'bad', read: ({ failedAttempts }) => failedAttempts },
  { label: 'Succeeded', colour: 'edge', read: ({ attempts, failedAttempts }) => attempts - failedAttempts },
];
const LATENCY: Series[] = [
  { label: 'Median', colour: 'accent', read: ({ latencyMs }) => latencyMs?.p50 },
  { label: '95th', colour: 'violet', read: ({ latencyMs }) => latencyMs?.p95 },
  { label: '99th', colour: 'lamp', read: ({ latencyMs }) => latencyMs?.p99 },
];

const percent = new Intl.NumberFormat('en', { style: 'percent', maximumSignificantDigits: 2 });

const figuresOf = ({ accepted, filtered, delivered, attempts, failedAttempts, deadLettered, latencyMs }: Counts) => [
  { label: 'Events', value: formatCount(accepted), note: `${formatCount(filtered)} filtered out` },
  { label: 'Delivered', value: formatCount(delivered), note: `in ${plural(attempts, 'attempt')}` },
  {
    label: 'Failed attempts',
    value: attempts > 0 ? percent.format(failedAttempts / attempts) : '–',
    note: plural(deadLettered, 'dead letter'),
  },
  {
    label: 'Median latency',
    value: latencyMs ? formatMs(latencyMs.p50) : '–',
    note: latencyMs && `95% within ${formatMs(latencyMs.p95)}`,
  },
];

/** Of the workspace, or of one webhook. */
export default function Metrics({ webhook }: { webhook?: WebhookView }) {
  const { workspace } = useSession();
  const navigate = useNavigate();
  const [{ span: chosen, destinationId }, change] = useUrlState();
  // On a day's scale, all the traffic of something new would be one bar.
  const [usual] = useState(() =>
    Date.now() - Date.parse((webhook ?? workspace).createdAt) < HOUR_MS ? ONE_HOUR : ONE_DAY,
  );
  const { name, ms, intervalSeconds } = SPANS.find((span) => span.name === chosen) ?? usual;
  const query = {
    ...(webhook ? { webhookId: webhook.id, destinationId } : { workspaceId: workspace.id }),
    intervalSeconds,
  };
  const read = useQuery({
    queryKey: ['/stats', query],
    queryFn: ({ signal }) => api.get<Stats>('/stats', { ...query, from: isoTime(Date.now() - ms) }, signal),
    refetchInterval: 10_000,
    placeholderData: keepPreviousData,
  });
  const events = webhook ? `/webhooks/${webhook.id}/events` : '/events';
  function openCalls(from: number, to: number, counts: Counts | undefined) {
    // Refused calls and repeats make no event, and are listed under their webhook's Calls.
    const onlyCalls = counts?.accepted === 0 && counts.refused + counts.deduplicated > 0;
    const list = webhook && onlyCalls ? `/webhooks/${webhook.id}/calls` : events;
    void navigate({ to: list, search: { from: isoTime(from), to: isoTime(to) } });
  }
  // A retry can come days after its event, so these charts do not filter by arrival.
  function openAttempts(from: number, to: number) {
    const search = { attemptedFrom: isoTime(from), attemptedTo: isoTime(to) };
    void navigate(webhook && destinationId ? deliveryLogLink(destinationId, search) : { to: events, search });
  }

  return (
    <div className="stack gap-3">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <Segments
          label="The last"
          choices={SPANS.map((span) => [span.name, span.label])}
          value={name}
          onChange={(span) => change({ span })}
        />
        {webhook && webhook.destinations.length > 1 && <DestinationFilter webhookId={webhook.id} />}
      </div>
      <Loaded query={read}>
        {(stats) => (
          <>
            <Figures figures={figuresOf(stats.total)} />
            <Suspense fallback={<Loading />}>
              <div className="stack gap-3 lg:grid-cols-2">
                <Chart
                  title="Calls"
                  kind="bars"
                  series={TRAFFIC}
                  format={formatCount}
                  className="lg:col-span-2"
                  stats={stats}
                  onOpen={openCalls}
                />
                <Chart
                  title="Delivery attempts"
                  kind="bars"
                  series={ATTEMPTS}
                  format={formatCount}
                  stats={stats}
                  onOpen={openAttempts}
                />
                <Chart
                  title="Latency of targets"
                  kind="lines"
                  series={LATENCY}
                  format={formatMs}
                  stats={stats}
                  onOpen={openAttempts}
                />
              </div>
            </Suspense>
          </>
        )}
      </Loaded>
    </div>
  );
}
