import type { LogEntry, RunSummary } from '~core/api/run.ts';
import { useWebhookNames } from '~/features/webhooks/queries.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { useResource } from '~/api/queries.ts';
import { formatMs, humanize } from '~/lib/format.ts';
import { Badge } from '~/ui/badge.tsx';
import { FilterText } from '~/ui/filters.tsx';

export const durationOf = ({ createdAt, finishedAt }: RunSummary) =>
  finishedAt && formatMs(Date.parse(finishedAt) - Date.parse(createdAt));

export function TriggerBadge({ run: { trigger, callerRunId } }: { run: RunSummary }) {
  if (trigger === 'initial' && !callerRunId) return null;
  return <Badge tone="accent">{trigger === 'initial' ? 'Linked' : humanize(trigger)}</Badge>;
}

export const LevelBadge = ({ level }: Pick<LogEntry, 'level'>) => (
  <Badge tone={level === 'error' ? 'bad' : 'warn'}>{humanize(level)}</Badge>
);

/** A correlation id also finds the runs of other workspaces. */
export function WebhookName({ id }: { id: string }) {
  const near = useWebhookNames();
  const own = near?.find((webhook) => webhook.id === id);
  const far = useResource<WebhookView>(`/webhooks/${id}`, {}, { enabled: near !== undefined && !own });
  return (own ?? far.data)?.name ?? id;
}

export const CorrelationFilter = () => (
  <FilterText
    name="correlationId"
    label="Correlation id"
    placeholder="Correlation id"
    className="w-auto grow basis-56"
  />
);
