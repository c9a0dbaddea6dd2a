import { Radio } from 'lucide-react';
import type { Page } from '~core/api/common.ts';
import type { ListenerView } from '~core/api/listen.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { LIVE_MS, useResource } from '~/api/queries.ts';
import { Card } from '~/ui/card.tsx';
import { Code } from '~/ui/code.tsx';
import { CopyButton } from '~/ui/copy.tsx';
import { Empty, Loaded } from '~/ui/states.tsx';
import { type Column, Table } from '~/ui/table.tsx';
import { Ago } from '~/ui/time.tsx';

const columnsFor = ({ destinations }: WebhookView): Column<ListenerView>[] => [
  { title: 'Who', cell: ({ name }) => name },
  { title: 'Forwards to', cell: ({ forwardUrl }) => <code title={forwardUrl}>{forwardUrl}</code> },
  {
    title: 'As',
    className: 'w-40 max-md:hidden',
    cell: ({ destinationId }) => destinations.find(({ id }) => id === destinationId)?.name ?? destinationId ?? 'Raw',
  },
  { title: 'Connected', className: 'w-28 max-sm:hidden', cell: ({ connectedAt }) => <Ago time={connectedAt} /> },
  { title: 'Last seen', className: 'w-28 max-md:hidden', cell: ({ lastSeenAt }) => <Ago time={lastSeenAt} /> },
];

const nobody = (
  <Empty icon={Radio} title="Nobody is listening">
    Whoever runs the command below appears here.
  </Empty>
);

export default function Listeners({ webhook }: { webhook: WebhookView }) {
  const listeners = useResource<Page<ListenerView>>(`/webhooks/${webhook.id}/listeners`, {}, { everyMs: LIVE_MS });
  const commands = [
    `postern login ${location.origin}`,
    `postern listen ${webhook.id} --forward http://localhost:3000/hooks`,
  ].join('\n');
  return (
    <div className="stack">
      <Card title="Listening now" flush>
        <Loaded query={listeners}>
          {({ data }) => <Table label="Listeners" rows={data} columns={columnsFor(webhook)} empty={nobody} />}
        </Loaded>
      </Card>
      <Card
        title="Get these events on your machine"
        about="Your handler gets signed copies, and its replies show on each event's page. Destinations are not affected."
        actions={<CopyButton text={commands} what="the commands" />}
      >
        <Code>{commands}</Code>
      </Card>
    </div>
  );
}
