import type { Page } from '~core/api/common.ts';
import type { DataSource } from '~core/api/data-source.ts';
import { api } from '~/api/client.ts';
import { refresh, useResource } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { SelectField } from '~/forms/choice-fields.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { SecretField, TextField } from '~/forms/text-fields.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { Segments } from '~/ui/inputs.tsx';
import { Notice } from '~/ui/notice.tsx';

interface Props {
  source?: DataSource;
  onSaved: (source: DataSource) => void;
  onClose: () => void;
}

const ConnectionString = ({ isSet }: { isSet: boolean }) => (
  <SecretField
    name="connectionString"
    label="Connection string"
    placeholder="postgres://USER:PASSWORD@HOST:5432/DATABASE"
    hint="Stored encrypted and never shown again. TLS is verified; on a private network, ?sslmode=disable turns it off."
    isSet={isSet}
    required={!isSet}
  />
);

export function SourceDialog({ source, onSaved, onClose }: Props) {
  const workspaceId = useSession().workspace.id;
  const granted = useResource<Page<{ binding: string }>>('/d1-bindings', { workspaceId }).data?.data;
  const bindings = granted?.map(({ binding }) => [binding, binding] as const) ?? [];
  const initial = { name: source?.name ?? '', type: source?.type ?? 'postgres', binding: '', connectionString: '' };
  const form = useSubmission(initial, async ({ name, type, binding, connectionString }) => {
    const place = type === 'd1' ? { binding: binding || bindings[0]?.[0] } : { connectionString };
    const saved = await (source
      ? api.patch<DataSource>(`/data-sources/${source.id}`, { name, connectionString: connectionString || undefined })
      : api.post<DataSource>('/data-sources', { name, workspaceId, ...place }));
    await refresh();
    onSaved(saved);
  });
  const { type } = form.values;
  const lacksGrant = !source && type === 'd1' && bindings.length === 0;
  return (
    <Dialog
      title={source ? `Change ${source.name}` : 'Connect a database'}
      about="Postern only reads from it."
      shape="medium"
      onClose={onClose}
    >
      <SubmitForm form={form} action={source ? 'Save' : 'Connect'} disabled={lacksGrant} onCancel={onClose}>
        {!source && (
          <Segments
            label="Kind of database"
            choices={{ postgres: 'PostgreSQL', d1: 'Cloudflare D1' }}
            value={type}
            onChange={(next) => form.set('type', next)}
          />
        )}
        <TextField name="name" label="Name" required placeholder="CRM" />
        {type === 'postgres' && <ConnectionString isSet={source !== undefined} />}
        {type === 'd1' && !source && !lacksGrant && <SelectField name="binding" label="Database" choices={bindings} />}
        {lacksGrant && (
          <Notice title="No D1 database is granted to this workspace">
            Whoever runs Postern binds one, and adds <code>NAME:{workspaceId}</code> to <code>POSTERN_D1_SOURCES</code>.
          </Notice>
        )}
      </SubmitForm>
    </Dialog>
  );
}
