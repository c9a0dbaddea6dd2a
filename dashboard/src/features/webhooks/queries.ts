import type { WebhookName, WebhookView } from '~core/api/webhook.ts';
import { LIVE_MS, useAll, useResource } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';

/** All of the workspace's, newest first. */
export const useWebhooks = (everyMs?: number) =>
  useAll<WebhookView>('/webhooks', { workspaceId: useSession().workspace.id }, { everyMs });

/** Quick with any number of webhooks, since it leaves their state out. Views' webhooks are among them. */
export function useWebhookNames() {
  return useResource<{ data: WebhookName[] }>('/webhook-names', { workspaceId: useSession().workspace.id }).data?.data;
}

export const useWebhook = (id: string | undefined) =>
  useResource<WebhookView>(`/webhooks/${id}`, {}, { enabled: id !== undefined, everyMs: LIVE_MS });

/** The name of a webhook or a destination of the workspace, by its id. */
export function useNames() {
  const named = useWebhookNames()?.flatMap((webhook) => [webhook, ...webhook.destinations]);
  const names = new Map(named?.map(({ id, name }) => [id, name]));
  return (id: string) => names.get(id) ?? (named ? id : '');
}
