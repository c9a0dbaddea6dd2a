import { useState } from 'react';
import { eventStatuses, sources } from '~core/api/event.ts';
import { severities } from '~core/templates/scope.ts';
import { useWebhookNames } from '~/features/webhooks/queries.ts';
import { humanize } from '~/lib/format.ts';
import { useUrlState } from '~/lib/hooks.ts';
import { FilterBar, FilterSelect, FilterText, TimeFilter, type useFilters } from '~/ui/filters.tsx';
import { Select } from '~/ui/inputs.tsx';
import { sourceName, statusChoices } from './status.tsx';

export const EVENT_FILTERS = ['text', 'id', 'status', 'webhookId', 'type', 'severity', 'source', 'from', 'to'];

export function WebhookFilter() {
  const webhooks = useWebhookNames() ?? [];
  return (
    <FilterSelect
      name="webhookId"
      label="Webhook"
      clears="destinationId"
      choices={webhooks.map(({ id, name }) => [id, name])}
    />
  );
}

export function DestinationFilter({ webhookId }: { webhookId: string | undefined }) {
  const webhooks = useWebhookNames()?.filter(({ id }) => id === (webhookId ?? id)) ?? [];
  const choices = webhooks.flatMap((webhook) =>
    webhook.destinations.map(({ id, name }) => [id, webhookId ? name : `${name} (${webhook.name})`] as const),
  );
  return <FilterSelect name="destinationId" label="Destination" choices={choices} />;
}

export const TypeFilter = () => <FilterText name="type" label="Event type" placeholder="Type, as order.*" />;

function SearchBox() {
  const [{ text, id }, change] = useUrlState();
  const [preferred, prefer] = useState('text');
  const name = id ? 'id' : text ? 'text' : preferred;
  function searchIn(next: string) {
    prefer(next);
    change({ [name]: undefined, [next]: id ?? text });
  }
  return (
    <div className="flex min-w-0 grow basis-64 [&_select]:rounded-r-none [&_select]:bg-sunken">
      <Select
        aria-label="Search in"
        className="w-20 shrink-0"
        choices={{ text: 'Body', id: 'Id' }}
        value={name}
        onChange={searchIn}
      />
      <FilterText
        name={name}
        label="Search events"
        placeholder={name === 'id' ? "The sender's id, or ours" : 'Search for any text'}
        className="relative -ml-px rounded-l-none"
      />
    </div>
  );
}

export function EventFilters({
  filters,
  ofOneWebhook,
}: {
  filters: ReturnType<typeof useFilters>;
  ofOneWebhook: boolean;
}) {
  return (
    <FilterBar filters={filters}>
      <SearchBox />
      <FilterSelect name="status" label="Status" choices={statusChoices(eventStatuses)} />
      {!ofOneWebhook && <WebhookFilter />}
      <TypeFilter />
      <FilterSelect name="severity" label="Severity" choices={severities.map((each) => [each, humanize(each)])} />
      <FilterSelect name="source" label="Source" choices={sources.map((each) => [each, sourceName(each)])} />
      <TimeFilter />
    </FilterBar>
  );
}
