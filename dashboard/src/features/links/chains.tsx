import type { DestinationView } from '~core/api/destination.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { linkLimits } from '~core/limits.ts';
import { DestinationCard, type OfWebhook } from '~/features/configuration/cards.tsx';
import { useWebhooks } from '~/features/webhooks/queries.ts';
import { SelectField } from '~/forms/choice-fields.tsx';
import { formatBytes } from '~/lib/format.ts';
import { Card } from '~/ui/card.tsx';
import { Loaded } from '~/ui/states.tsx';

function Chain({ destination, others }: { destination: DestinationView; others: WebhookView[] }) {
  const { name, chainTo } = destination;
  const next = others.find(({ id }) => id === chainTo)?.name;
  const gone = chainTo && !next ? [[chainTo, 'A deleted webhook'] as const] : [];
  const summary = chainTo
    ? `Its reply becomes an event of ${next ?? 'a webhook that has been deleted'}`
    : 'Its replies go no further';
  return (
    <DestinationCard destination={destination} title={`Chain from ${name}`} summary={summary}>
      <SelectField
        name="chainTo"
        label="Next webhook"
        hint={`After each successful delivery it gets the whole reply, of up to ${formatBytes(linkLimits.chainReplyBytes)}, as an event.`}
        choices={[['', 'None'], ...others.map((each) => [each.id, each.name] as const), ...gone]}
      />
    </DestinationCard>
  );
}

export default function Chains({ webhook }: OfWebhook) {
  const webhooks = useWebhooks();
  if (webhook.destinations.length === 0) {
    return (
      <Card title="Chains" about="Once there is a destination, its replies can become events of another webhook." />
    );
  }
  return (
    <Loaded query={webhooks}>
      {(all) =>
        webhook.destinations.map((destination) => (
          <Chain key={destination.id} destination={destination} others={all.filter(({ id }) => id !== webhook.id)} />
        ))
      }
    </Loaded>
  );
}
