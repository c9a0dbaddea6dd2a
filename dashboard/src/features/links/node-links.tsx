import type { WebhookView } from '~core/api/webhook.ts';
import { Loaded } from '~/ui/states.tsx';
import { LinkList, useLinks } from './link-list.tsx';

/** The links that an AI node's answers fire. They are no part of the flow, and hold without saving it. */
export function NodeLinks({ webhook, nodeId, isSaved }: { webhook: WebhookView; nodeId: string; isSaved: boolean }) {
  const links = useLinks(webhook.id);
  if (!isSaved)
    return <p className="text-xs text-muted">Once the flow is saved, this node's answers can fire other webhooks.</p>;
  return (
    <Loaded query={links}>
      {({ outgoing }) => (
        <LinkList
          title="Outgoing links"
          webhookId={webhook.id}
          direction="outgoing"
          sourceNodeId={nodeId}
          links={outgoing.filter(({ kind, sourceNodeId }) => kind === 'link' && sourceNodeId === nodeId)}
          empty="Its answers fire no other webhook."
        />
      )}
    </Loaded>
  );
}
