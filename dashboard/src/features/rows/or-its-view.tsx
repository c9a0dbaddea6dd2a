import { Navigate } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import type { View } from '~core/api/view.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { useAll } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { Loading } from '~/ui/states.tsx';

/** A view's webhook and its destinations are managed in the view's panel. Who cannot open that reads their own pages. */
export function OrItsView({ webhook, children }: { webhook: WebhookView; children: ReactNode }) {
  const { can } = useSession();
  // No view has a public URL. Decided once, so that turning one off does not put its page away.
  const [mayBe] = useState(!webhook.publicUrl && can('rows:read'));
  const views = useAll<View>('/views', { workspaceId: webhook.workspaceId }, { enabled: mayBe });
  const view = views.data?.find(({ webhookId }) => webhookId === webhook.id);
  if (view) return <Navigate to={`/views/${view.id}`} search={{ panel: 'open' }} replace />;
  return views.isLoading ? <Loading /> : children;
}
