import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { TextField } from '~/forms/text-fields.tsx';
import { Dialog } from '~/ui/dialog.tsx';

interface Props {
  title: string;
  about?: string;
  /** Given for a renaming. */
  name?: string;
  send: (values: { name: string }) => Promise<unknown>;
  onClose: () => void;
}

export function NameDialog({ title, about, name = '', send, onClose }: Props) {
  const form = useSubmission({ name }, (values) => send(values).then(onClose));
  return (
    <Dialog title={title} about={about} onClose={onClose}>
      <SubmitForm form={form} action={name ? 'Rename' : 'Create'} onCancel={onClose}>
        <TextField name="name" label="Name" required />
      </SubmitForm>
    </Dialog>
  );
}
