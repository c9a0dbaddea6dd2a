import type { WebhookView } from '~core/api/webhook.ts';
import type { WorkspaceView } from '~core/api/workspace.ts';

/** Why nobody would hear of an alert, if that is so. */
export function alertGap({ alertWebhookId }: WorkspaceView, webhooks: WebhookView[]) {
  const webhook = webhooks.find(({ id }) => id === alertWebhookId);
  if (!webhook) return 'No webhook is chosen for them, so nobody is told when a target goes down.';
  if (!webhook.enabled) return `Their webhook, ${webhook.name}, is disabled.`;
  const passesOn = webhook.destinations.some(({ enabled, paused, health }) => enabled && !paused && health !== 'down');
  return passesOn ? undefined : `Their webhook, ${webhook.name}, has no working destination.`;
}
