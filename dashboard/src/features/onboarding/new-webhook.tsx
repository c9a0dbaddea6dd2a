import { useNavigate } from '@tanstack/react-router';
import type { WebhookView } from '~core/api/webhook.ts';
import { api } from '~/api/client.ts';
import { remember } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import Webhooks from '~/features/webhooks/list.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { TextField } from '~/forms/text-fields.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { NoSuchPage } from '~/ui/states.tsx';

export default function NewWebhook() {
  const { workspace, can } = useSession();
  const navigate = useNavigate();
  const close = () => void navigate({ to: '/webhooks' });
  const form = useSubmission({ name: '', workspaceId: workspace.id }, async (values) => {
    const webhook = await api.post<WebhookView>('/webhooks', values);
    await remember(`/webhooks/${webhook.id}`, webhook);
    await navigate({ to: `/webhooks/new/${webhook.id}`, replace: true });
  });
  if (!can('webhooks:write')) return <NoSuchPage />;
  return (
    <>
      <Webhooks />
      <Dialog title="New webhook" about="Name it, and it has a URL that takes events at once." onClose={close}>
        <SubmitForm form={form} action="Create webhook" onCancel={close}>
          <TextField name="name" label="Name" placeholder="Stripe payments" required />
        </SubmitForm>
      </Dialog>
    </>
  );
}
