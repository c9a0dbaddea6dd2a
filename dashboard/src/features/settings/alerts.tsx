import { Link } from '@tanstack/react-router';
import { useRef, useState } from 'react';
import type { WebhookView } from '~core/api/webhook.ts';
import type { Alert } from '~core/events/alerts.ts';
import { api } from '~/api/client.ts';
import { refresh } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { secretOf, SigningSecret } from '~/features/destinations/add.tsx';
import { useWebhooks } from '~/features/webhooks/queries.ts';
import { SelectField } from '~/forms/choice-fields.tsx';
import { FormCard } from '~/forms/form-card.tsx';
import { useSubmission } from '~/forms/submit.tsx';
import { UrlField } from '~/forms/text-fields.tsx';
import { buttonClass } from '~/ui/button.tsx';
import { Card } from '~/ui/card.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Loaded, Loading } from '~/ui/states.tsx';
import { toast } from '~/ui/toast.tsx';
import { useAlertGap } from './alert-gap.ts';

const KINDS: Record<Alert['type'], string> = {
  'destination.down': 'A target keeps failing.',
  'destination.recovered': 'It answers again.',
  'destination.paused': 'Postern paused a destination, as a 410 makes it do.',
  'delivery.dead_lettered': 'Deliveries failed, with no retry left.',
  'run.failed': 'Runs of a flow failed.',
  'webhook.bad_signatures': 'Calls are failing the signature check.',
  'webhook.calls_not_kept': 'Such calls can no longer be kept.',
  'webhook.storage_nearly_full': 'A webhook is running out of room.',
};

const ALERT_FORMATS = {
  slack: 'Slack',
  discord: 'Discord',
  teams: 'Microsoft Teams',
  mattermost: 'Mattermost',
  raw: 'JSON, for your own endpoint',
};

function QuickStart({ onSecret }: { onSecret: (secret: string | undefined) => void }) {
  const workspaceId = useSession().workspace.id;
  // If the second request fails, the next try chooses the webhook that the first one made.
  const made = useRef<{ destination: object; webhook: WebhookView }>(null);
  const form = useSubmission({ format: 'slack', url: '' }, async (destination) => {
    const settings = { name: 'Alerts', workspaceId, publicUrl: false, destinations: [destination] };
    if (made.current?.destination !== destination) {
      made.current = { destination, webhook: await api.post<WebhookView>('/webhooks', settings) };
    }
    const { id, destinations } = made.current.webhook;
    onSecret(destinations.map(secretOf)[0]);
    await api.patch(`/workspaces/${workspaceId}`, { alertWebhookId: id });
    await refresh();
    toast('Alerts are set up.');
  });
  return (
    <FormCard
      title="Send alerts to a chat or a URL"
      about="This makes a private webhook named Alerts, and chooses it."
      form={form}
      action="Set up alerts"
    >
      <SelectField name="format" label="Format" choices={ALERT_FORMATS} />
      <UrlField name="url" label="URL" placeholder="https://hooks.slack.com/services/…" required />
    </FormCard>
  );
}

function Choice({ webhooks }: { webhooks: WebhookView[] }) {
  const { workspace, can } = useSession();
  const form = useSubmission({ alertWebhookId: workspace.alertWebhookId }, (values) =>
    api.patch(`/workspaces/${workspace.id}`, values).then(() => toast('Saved.')),
  );
  const about = 'Each alert becomes an event there, and goes to its destinations with their filters and retries.';
  return (
    <FormCard title="The webhook for alerts" about={about} form={form} editable={can('workspaces:write')}>
      <SelectField
        name="alertWebhookId"
        label="Webhook"
        choices={[['', 'None'], ...webhooks.map(({ id, name }) => [id, name] as const)]}
      />
    </FormCard>
  );
}

function Standing({ webhooks }: { webhooks: WebhookView[] }) {
  const { workspace, can } = useSession();
  const { webhook: chosen, gap, isLoading } = useAlertGap();
  const [secret, setSecret] = useState<string>();
  if (isLoading) return <Loading />;
  const open = chosen && (
    <Link to={`/webhooks/${chosen.id}`} className={buttonClass({ small: true })}>
      Open the webhook
    </Link>
  );
  return (
    <>
      <Notice
        tone={gap ? 'warn' : 'good'}
        title={gap ? 'Alerts go nowhere' : `Alerts go to ${chosen?.name}`}
        actions={open}
      >
        {gap}
      </Notice>
      {secret && <SigningSecret secret={secret} />}
      {!chosen && can('workspaces:write') && <QuickStart onSecret={setSecret} />}
      <Choice key={workspace.alertWebhookId} webhooks={webhooks} />
    </>
  );
}

export default function Alerts() {
  return (
    <div className="stack max-w-2xl">
      <Loaded query={useWebhooks()}>{(webhooks) => <Standing webhooks={webhooks} />}</Loaded>
      <Card title="What raises one" flush>
        <dl className="divide-y">
          {Object.entries(KINDS).map(([type, about]) => (
            <div key={type} className="flex flex-wrap gap-x-4 px-4 py-2">
              <dt className="w-56">
                <code>{type}</code>
              </dt>
              <dd className="text-muted">{about}</dd>
            </div>
          ))}
        </dl>
      </Card>
    </div>
  );
}
