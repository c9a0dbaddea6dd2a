import { Link } from '@tanstack/react-router';
import { Plus, Webhook } from 'lucide-react';
import type { Page as Listed } from '~core/api/common.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { useAll, useResource } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { useWebhook } from '~/features/webhooks/queries.ts';
import { buttonClass } from '~/ui/button.tsx';
import { Page } from '~/ui/page.tsx';
import { Empty, Loaded } from '~/ui/states.tsx';
import { Frame } from '~/ui/table.tsx';
import { Attention } from './attention.tsx';
import Metrics from './metrics.tsx';

/** Some concerns, such as a missing secret, come before any trouble. They are most likely in what is new. */
const NEWEST = 20;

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
  const { id: workspaceId, alertWebhookId } = useSession().workspace;
  const first = useResource<Listed<WebhookView>>('/webhooks', { workspaceId, limit: NEWEST }, { everyMs: 10_000 });
  const troubled = useAll<WebhookView>('/webhooks', { workspaceId, troubled: 'true' }, { everyMs: 10_000 });
  const alerting = useWebhook(alertWebhookId ?? undefined);
  return (
    <Page title="Overview">
      <Loaded query={first}>
        {({ data }) =>
          data.length === 0 ? (
            <NoWebhooks />
          ) : (
            <>
              <Loaded query={troubled}>
                {(webhooks) =>
                  !alerting.isLoading && (
                    <Attention
                      webhooks={[...webhooks, ...data.filter(({ id }) => !webhooks.some((each) => each.id === id))]}
                      alerting={alerting.data}
                    />
                  )
                }
              </Loaded>
              <Metrics />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
