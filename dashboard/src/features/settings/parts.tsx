// What the settings pages have in common.
import type { ReactNode } from 'react';
import { useSession } from '~/app/session.ts';
import { FormContext, useField } from '~/forms/form.ts';
import { type Submission, SubmitForm } from '~/forms/submit.tsx';
import { ChecklistField } from '~/forms/choice-fields.tsx';
import { Button } from '~/ui/button.tsx';
import { Card } from '~/ui/card.tsx';
import { ShownOnce } from '~/ui/copy.tsx';
import { DialogButtons } from '~/ui/dialog.tsx';
import { Checkbox } from '~/ui/inputs.tsx';

interface FormCardProps {
  title: string;
  about?: ReactNode;
  form: Submission;
  action?: string;
  editable?: boolean;
  children: ReactNode;
}

export function FormCard({ title, about, form, action = 'Save', editable = true, children }: FormCardProps) {
  return (
    <Card title={title} about={about} className="max-w-2xl">
      {editable ? (
        <SubmitForm form={form} action={action}>
          {children}
        </SubmitForm>
      ) : (
        <fieldset disabled className="stack min-w-0">
          <FormContext value={form}>{children}</FormContext>
          <p className="text-xs text-muted">Your role cannot change this.</p>
        </fieldset>
      )}
    </Card>
  );
}

/** The end of a dialog that made a key or a link. */
export function HandOver({
  text,
  what,
  about,
  onClose,
}: {
  text: string;
  what: string;
  about: string;
  onClose: () => void;
}) {
  return (
    <>
      <ShownOnce text={text} what={what}>
        {about}
      </ShownOnce>
      <DialogButtons>
        <Button autoFocus onClick={onClose}>
          Done
        </Button>
      </DialogButtons>
    </>
  );
}

/** The form's `workspaceIds`. Someone who is limited to some cannot give them all. */
export function WorkspacesField() {
  const { me, workspace, workspaces } = useSession();
  const { value, set } = useField<string[] | null>('workspaceIds');
  return (
    <>
      {me.workspaceIds === null && (
        <Checkbox
          label="Every workspace"
          hint="Future ones too."
          checked={value === null}
          onChange={(on) => set(on ? null : [workspace.id])}
        />
      )}
      {value !== null && (
        <ChecklistField
          name="workspaceIds"
          label="Workspaces"
          choices={workspaces.map(({ id, name }) => ({ value: id, label: name }))}
        />
      )}
    </>
  );
}

export function WorkspaceNames({ ids }: { ids: string[] | null }) {
  const { workspaces } = useSession();
  const names = ids?.map((id) => workspaces.find((each) => each.id === id)?.name ?? 'another').join(', ') ?? 'All';
  return <span title={names}>{names || 'None'}</span>;
}

/** A cell with a second, quieter line. */
export const TwoLines = ({ children, note }: { children: ReactNode; note: ReactNode }) => (
  <>
    <span className="block truncate font-medium">{children}</span>
    <span className="block truncate text-xs text-muted">{note}</span>
  </>
);
