// Before something is sent again: what else recovery will send once that gets through.
import type { Delivery } from '../../core/api/delivery.ts';
import type { DestinationView } from '../../core/api/destination.ts';
import type { Event } from '../../core/api/event.ts';
import type { WebhookView } from '../../core/api/webhook.ts';
import { describeAwaitedRecovery } from '../../core/delivery/recovery-text.ts';
import type { Client, Query } from '../client.ts';
import { segment } from '../define.ts';
import { note, styled } from '../output.ts';

async function destinationsOf(client: Client, { destinationId, webhookId }: Query) {
  if (destinationId) return [await client.get<DestinationView>(`/destinations/${destinationId}`)];
  const webhooks = webhookId
    ? [await client.get<WebhookView>(`/webhooks/${webhookId}`)]
    : await client.list<WebhookView>('/webhooks', { workspaceId: client.workspaceId, troubled: true });
  return webhooks.flatMap(({ destinations }) => destinations);
}

/** A failed lookup only costs the note: the action that follows reports its own errors. */
export async function noteRecovery(client: Client, filter: Query, destinationIds?: string[]) {
  for (const destination of await destinationsOf(client, filter).catch(() => [])) {
    if (destination.awaitingRecovery > 0 && (destinationIds?.includes(destination.id) ?? true))
      note(styled('yellow', describeAwaitedRecovery(destination)));
  }
}

export async function noteRecoveryOfIds(
  client: Client,
  kind: 'events' | 'deliveries',
  ids: string[],
  destinationIds?: string[],
) {
  const filters = new Map<string, Query>();
  for (const id of ids) {
    const found = await client.get<Event | Delivery>(`/${kind}/${segment(id)}`).catch(() => undefined);
    if (!found) continue;
    const destinationId = 'destinationId' in found ? found.destinationId : undefined;
    filters.set(destinationId ?? found.webhookId, { webhookId: found.webhookId, destinationId });
  }
  for (const filter of filters.values()) await noteRecovery(client, filter, destinationIds);
}
