import { Link } from '@tanstack/react-router';
import type { ApiKeyView } from '~core/api/api-key.ts';
import { coversWorkspaces, grants } from '~core/api/scopes.ts';
import { useAll } from '~/api/queries.ts';
import { ChecklistField, SwitchField } from '~/forms/choice-fields.tsx';
import { Row } from '~/forms/labelled.tsx';
import { ListField, NumberField } from '~/forms/text-fields.tsx';
import { plural } from '~/lib/format.ts';
import { Loaded } from '~/ui/states.tsx';
import { abridged, type OfWebhook, WebhookCard } from './cards.tsx';

function AllowedKeys({ webhook: { workspaceId, allowedApiKeyIds } }: OfWebhook) {
  const mayPost = (key: ApiKeyView) =>
    !key.revokedAt && grants(key.scopes, 'ingress:write') && coversWorkspaces(key, [workspaceId]);
  const stateOf = (key: ApiKeyView) => {
    if (key.revokedAt) return 'Revoked';
    if (key.expiresAt && Date.parse(key.expiresAt) <= Date.now()) return 'Expired';
    return mayPost(key) ? `Ends in ${key.hint}` : 'May not send to this webhook';
  };
  const hint = (
    <>
      A key needs the scope <code>ingress:write</code>.{' '}
      <Link to="/settings/api-keys" className="link">
        Create one in the settings
      </Link>
      .
    </>
  );
  return (
    <Loaded query={useAll<ApiKeyView>('/api-keys')}>
      {(keys) => (
        <ChecklistField
          name="allowedApiKeyIds"
          label="Keys that may send"
          hint={hint}
          choices={keys
            .filter((key) => mayPost(key) || allowedApiKeyIds.includes(key.id))
            .map((key) => ({
              value: key.id,
              label: key.name,
              hint: stateOf(key),
            }))}
        />
      )}
    </Loaded>
  );
}

export function ApiKeyCard({ webhook }: OfWebhook) {
  const count = webhook.validApiKeyIds.length;
  const required =
    count > 0
      ? `Required, and ${plural(count, 'key')} may send`
      : 'Required, but no valid key is allowed, so every call is refused';
  return (
    <WebhookCard webhook={webhook} title="API key" summary={webhook.requireApiKey ? required : 'Not required'}>
      <SwitchField
        name="requireApiKey"
        label="Require an API key"
        hint={
          <>
            Senders pass it as <code>Authorization: Bearer KEY</code>.
          </>
        }
      />
      <AllowedKeys webhook={webhook} />
    </WebhookCard>
  );
}

export const AllowlistCard = ({ webhook }: OfWebhook) => (
  <WebhookCard
    webhook={webhook}
    title="IP allowlist"
    summary={webhook.ipAllowlist.length > 0 ? `Only ${abridged(webhook.ipAllowlist)}` : 'Any address may send'}
  >
    <ListField
      name="ipAllowlist"
      label="Addresses and ranges"
      rows={4}
      placeholder={'203.0.113.7\n2001:db8::/32'}
      hint="One a line. Empty allows everyone."
    />
  </WebhookCard>
);

export const RateLimitCard = ({ webhook }: OfWebhook) => (
  <WebhookCard
    webhook={webhook}
    title="Rate limit"
    summary={
      webhook.rateLimitPerMinute > 0 ? `At most ${plural(webhook.rateLimitPerMinute, 'call')} a minute` : 'No limit'
    }
  >
    <Row>
      <NumberField
        name="rateLimitPerMinute"
        label="Calls a minute"
        hint="0 means no limit. Calls past it get a 429 and are not stored. Only those that pass the other checks count."
      />
    </Row>
  </WebhookCard>
);
