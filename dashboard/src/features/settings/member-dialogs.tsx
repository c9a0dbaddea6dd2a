import type { LinkView } from '~core/api/account.ts';
import type { InvitationView, MemberView } from '~core/api/organization.ts';
import { grants, type Role, roleDescriptions, roles, roleScopes } from '~core/api/scopes.ts';
import { api } from '~/api/client.ts';
import { useSession } from '~/app/session.ts';
import { SelectField, SwitchField } from '~/forms/choice-fields.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { TextField } from '~/forms/text-fields.tsx';
import { formatTime, humanize, plural } from '~/lib/format.ts';
import { ShownOnce } from '~/ui/copy.tsx';
import { Dialog, DoneButton } from '~/ui/dialog.tsx';
import { DeletionEffects, useDeletion } from './deletion-effects.tsx';
import { WorkspacesField } from './workspace-access.tsx';

type Access = Pick<MemberView, 'role' | 'workspaceIds'>;

export interface MemberDialogProps {
  member: MemberView;
  onClose: () => void;
}

const asSent = <T extends Access>(values: T) => (values.role === 'owner' ? { ...values, workspaceIds: null } : values);

const MadeLink = ({ url, email, expiresAt, onClose }: LinkView & { email: string; onClose: () => void }) => (
  <>
    <ShownOnce text={url} what="link">
      {`Postern sends no email, so pass it on to ${email}. It works once, until ${formatTime(expiresAt)}.`}
    </ShownOnce>
    <DoneButton onClick={onClose} />
  </>
);

function AccessFields({ role }: { role: Role }) {
  const { me } = useSession();
  const givable = roles.filter((each) => roleScopes[each].every((scope) => grants(me.scopes, scope)));
  return (
    <>
      <SelectField
        name="role"
        label="Role"
        hint={roleDescriptions[role]}
        choices={givable.map((each) => [each, humanize(each)])}
      />
      {role !== 'owner' && <WorkspacesField />}
    </>
  );
}

export function InviteDialog({ onClose }: { onClose: () => void }) {
  const initial: Access & { email: string } = { email: '', role: 'member', workspaceIds: useSession().me.workspaceIds };
  const form = useSubmission(initial, (values) => api.post<InvitationView>('/invitations', asSent(values)));
  const made = form.result;
  return (
    <Dialog title="Invite someone" onClose={onClose}>
      {made?.url ? (
        <MadeLink {...made} url={made.url} onClose={onClose} />
      ) : (
        <SubmitForm form={form} action="Create link" onCancel={onClose}>
          <TextField name="email" label="Email" inputMode="email" required />
          <AccessFields role={form.values.role} />
        </SubmitForm>
      )}
    </Dialog>
  );
}

export function AccessDialog({ member: { id, name, role, workspaceIds }, onClose }: MemberDialogProps) {
  const form = useSubmission({ role, workspaceIds }, (values) =>
    api.patch(`/members/${id}`, asSent(values)).then(onClose),
  );
  return (
    <Dialog title={`Access for ${name}`} about="What they lose, their API keys lose too." onClose={onClose}>
      <SubmitForm form={form} action="Save" onCancel={onClose}>
        <AccessFields role={form.values.role} />
      </SubmitForm>
    </Dialog>
  );
}

export function ResetDialog({ member: { name, email }, onClose }: MemberDialogProps) {
  const form = useSubmission({ email }, (values) => api.post<LinkView>('/reset-links', values));
  return (
    <Dialog title={`Reset link for ${name}`} onClose={onClose}>
      {form.result ? (
        <MadeLink {...form.result} email={email} onClose={onClose} />
      ) : (
        <SubmitForm form={form} action="Create link" onCancel={onClose}>
          <p>
            Whoever opens it can choose their password and sign in as them. Until then, the old password goes on
            working.
          </p>
        </SubmitForm>
      )}
    </Dialog>
  );
}

export function RemoveDialog({ member: { id, name, activeKeys }, onClose }: MemberDialogProps) {
  const deletion = useDeletion(`/members/${id}`);
  const form = useSubmission({ revokeKeys: true }, (query) => api.delete(`/members/${id}`, query).then(onClose));
  return (
    <Dialog title={`Remove ${name}?`} about="Their access ends at once." onClose={onClose}>
      <SubmitForm form={form} action="Remove" danger disabled={!deletion.isSuccess} onCancel={onClose}>
        <DeletionEffects deletion={deletion} keepsKeys={!form.values.revokeKeys} />
        {activeKeys > 0 && (
          <SwitchField
            name="revokeKeys"
            label={`Revoke their ${plural(activeKeys, 'API key')}`}
            hint="Keys that are kept go on working, and you answer for them."
          />
        )}
      </SubmitForm>
    </Dialog>
  );
}
