import { Link } from '@tanstack/react-router';
import { Plus, Webhook } from 'lucide-react';
import type { WebhookView } from '~core/api/webhook.ts';
import { useAll } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { buttonClass } from '~/ui/button.tsx';
import { Page } from '~/ui/page.tsx';
import { Empty, Loaded } from '~/ui/states.tsx';
import { Frame } from '~/ui/table.tsx';
import { Attention } from './attention.tsx';
import Metrics from './metrics.tsx';

function NoWebhooks() {
  const action = useSession().can('webhooks:write') && (
    <Link to="/webhooks/new" className={buttonClass({ variant: 'primary' })}>
      <Plus /> Create a webhook
    </Link>
  );
  return (
    <Frame>
      <Empty icon={Webhook} title="No webhooks yet" action={action}>
        A webhook is an address that providers post to. Postern checks each call, stores it and delivers it to you.
      </Empty>
    </Frame>
  );
}

export default function Overview() {
  const all = useAll<WebhookView>('/webhooks', { workspaceId: useSession().workspace.id }, { everyMs: 10_000 });
  return (
    <Page title="Overview">
      <Loaded query={all}>
        {(webhooks) =>
          webhooks.length === 0 ? (
            <NoWebhooks />
          ) : (
            <>
              <Attention webhooks={webhooks} />
              <Metrics />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
