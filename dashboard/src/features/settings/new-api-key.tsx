import type { ApiKeyView } from '~core/api/api-key.ts';
import { isoTime } from '~core/api/common.ts';
import { type AccessScope, accessScopes, grants, roleScopes, scopeDescriptions } from '~core/api/scopes.ts';
import { DAY_MS } from '~core/units.ts';
import { api } from '~/api/client.ts';
import { useSession } from '~/app/session.ts';
import { ChecklistField, SelectField } from '~/forms/choice-fields.tsx';
import { Row } from '~/forms/labelled.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { TextField } from '~/forms/text-fields.tsx';
import { ShownOnce } from '~/ui/copy.tsx';
import { Dialog, DoneButton } from '~/ui/dialog.tsx';
import { Segments } from '~/ui/inputs.tsx';
import { WorkspacesField } from './workspace-access.tsx';

const PRESETS: Record<string, readonly AccessScope[]> = {
  Send: ['ingress:write'],
  Read: roleScopes.viewer,
  'Read and replay': [...roleScopes.viewer, 'events:write'],
  Manage: roleScopes.admin,
};

const LIFETIMES = [
  ['', 'Never'],
  ['7', 'In 7 days'],
  ['30', 'In 30 days'],
  ['90', 'In 90 days'],
  ['365', 'In a year'],
] as const;

export function NewApiKey({ onClose }: { onClose: () => void }) {
  const { me } = useSession();
  const initial = { name: '', scopes: roleScopes.viewer, workspaceIds: me.workspaceIds, days: null as string | null };
  const form = useSubmission(initial, ({ days, ...key }) =>
    api.post<ApiKeyView>('/api-keys', { ...key, expiresAt: days && isoTime(Date.now() + Number(days) * DAY_MS) }),
  );
  const { scopes } = form.values;
  const preset = Object.entries(PRESETS).find(([, its]) => its.toSorted().join() === scopes.toSorted().join())?.[0];
  const choices = accessScopes
    .filter((scope) => grants(me.scopes, scope))
    .map((value) => ({ value, label: <code>{value}</code>, hint: scopeDescriptions[value] }));
  return (
    <Dialog title="New API key" shape="medium" onClose={onClose}>
      {form.result?.key ? (
        <>
          <ShownOnce text={form.result.key} what="key">
            Send it as the header Authorization: Bearer KEY.
          </ShownOnce>
          <DoneButton onClick={onClose} />
        </>
      ) : (
        <SubmitForm form={form} action="Create key" disabled={scopes.length === 0} onCancel={onClose}>
          <Row>
            <TextField name="name" label="Name" placeholder="What will use it" required />
            <SelectField name="days" label="Expires" choices={[...LIFETIMES]} />
          </Row>
          <WorkspacesField />
          <Segments
            label="Usual sets of scopes"
            choices={Object.keys(PRESETS).map((name) => [name, name])}
            value={preset ?? ''}
            onChange={(name) => form.set('scopes', PRESETS[name])}
          />
          <div className="max-h-72 overflow-y-auto rounded-md border px-3 py-2">
            <ChecklistField name="scopes" label="Scopes" choices={choices} />
          </div>
        </SubmitForm>
      )}
    </Dialog>
  );
}
