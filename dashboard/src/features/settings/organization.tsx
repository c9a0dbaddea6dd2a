import { Plus } from 'lucide-react';
import { useState } from 'react';
import type { OrganizationView } from '~core/api/organization.ts';
import { api } from '~/api/client.ts';
import { useConfirmedAction } from '~/api/queries.ts';
import { chooseOrganization, useSession } from '~/app/session.ts';
import { FormCard } from '~/forms/form-card.tsx';
import { useSubmission } from '~/forms/submit.tsx';
import { TextField } from '~/forms/text-fields.tsx';
import { Button } from '~/ui/button.tsx';
import { Card } from '~/ui/card.tsx';
import { Copyable } from '~/ui/copy.tsx';
import { toast } from '~/ui/toast.tsx';
import { NameDialog } from './name-dialog.tsx';

const create = async (values: object) =>
  chooseOrganization((await api.post<OrganizationView>('/organizations', values)).id);

export default function Organization() {
  const { me, can } = useSession();
  const [creating, setCreating] = useState(false);
  const path = `/organizations/${me.organizationId}`;
  const name = me.organizations.find(({ id }) => id === me.organizationId)?.name;
  const form = useSubmission({ name }, (values) => api.patch(path, values).then(() => toast('Saved.')));
  const account = me.organizations.length === 1 ? ' It is your only one, so your account is deleted.' : '';
  const leaving = `Your API keys here are revoked, and the invitations and reset links that you made stop working.${account}`;
  const leave = useConfirmedAction({ title: `Leave ${name}?`, about: leaving, action: 'Leave', danger: true }, () =>
    api.post(`${path}/leave`).then(() => location.assign('/')),
  );
  return (
    <>
      <FormCard
        title="This organization"
        about={<Copyable text={me.organizationId} what="its id" />}
        form={form}
        editable={can('organization:write')}
      >
        <TextField name="name" label="Name" required />
      </FormCard>
      {me.organizations.some(({ role }) => role === 'owner') && (
        <Card
          title="Another organization"
          about="It shares no members, keys or webhooks with this one."
          actions={
            <Button icon={Plus} onClick={() => setCreating(true)}>
              New organization
            </Button>
          }
          className="max-w-2xl"
        />
      )}
      <Card
        title="Leave"
        about={leaving}
        actions={
          <Button className="text-bad" onClick={leave}>
            Leave the organization
          </Button>
        }
        className="max-w-2xl"
      />
      {creating && (
        <NameDialog
          title="New organization"
          about="You will be its owner."
          send={create}
          onClose={() => setCreating(false)}
        />
      )}
    </>
  );
}
