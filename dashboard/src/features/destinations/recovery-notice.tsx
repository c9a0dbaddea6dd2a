import type { DestinationView } from '~core/api/destination.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { describeAwaitedRecovery } from '~core/delivery/recovery-text.ts';
import type { Query } from '~/api/client.ts';
import { LIVE_MS, useAll, useResource } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { Notice } from '~/ui/notice.tsx';

/** The destinations that a filter's deliveries can belong to. Of a whole workspace, only those of troubled webhooks. */
function useDestinations({ destinationId, webhookId }: Query) {
  const { workspace, can } = useSession();
  const scope = can('webhooks:read') && (destinationId ? 'destination' : webhookId ? 'webhook' : 'workspace');
  const within = (each: typeof scope) => ({ enabled: scope === each, everyMs: LIVE_MS });
  const destination = useResource<DestinationView>(`/destinations/${destinationId}`, {}, within('destination')).data;
  const webhook = useResource<WebhookView>(`/webhooks/${webhookId}`, {}, within('webhook')).data;
  const troubled = useAll<WebhookView>('/webhooks', { workspaceId: workspace.id, troubled: true }, within('workspace'));
  if (scope === 'destination') return destination ? [destination] : [];
  return (scope === 'webhook' ? webhook?.destinations : troubled.data?.flatMap((each) => each.destinations)) ?? [];
}

/** Says which dead letters go out by themselves, whatever is picked. `destinationIds` narrows the filter. */
export function RecoveryNotice({ filter, destinationIds }: { filter: Query; destinationIds?: string[] }) {
  const awaited = useDestinations(filter).filter(
    ({ id, awaitingRecovery }) => awaitingRecovery > 0 && (destinationIds?.includes(id) ?? true),
  );
  if (awaited.length === 0) return null;
  return (
    <Notice tone="warn" title="Recovery also sends deliveries that you do not pick">
      {awaited.map(describeAwaitedRecovery).join(' ')} Dismiss any that must not be sent.
    </Notice>
  );
}
