import { runLimits } from '~core/limits.ts';
import { api, ApiError } from '~/api/client.ts';
import { useAction } from '~/api/queries.ts';
import { TemplateField } from '~/editor/template.tsx';
import type { OfWebhook } from '~/features/configuration/cards.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { TextField } from '~/forms/text-fields.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { EntriesCard } from './entries.tsx';

function ParamDialog({
  webhook: { id, params },
  name: old,
  onClose,
}: OfWebhook & { name: string; onClose: () => void }) {
  const form = useSubmission({ name: old, template: old ? params[old] : null }, async ({ name: typed, template }) => {
    const name = typed.trim();
    if (name !== old && Object.hasOwn(params, name))
      throw new ApiError(409, 'conflict', `There is a parameter named ${name} already.`);
    await api.patch(`/webhooks/${id}`, { params: { ...(old && { [old]: null }), [name]: template } });
    onClose();
  });
  return (
    <Dialog title={old ? `Edit ${old}` : 'New parameter'} shape="medium" onClose={onClose}>
      <SubmitForm form={form} action="Save" disabled={!form.values.template?.trim()} onCancel={onClose}>
        <TextField
          name="name"
          label="Name"
          mono
          required
          placeholder="orderId"
          hint="A letter, then letters, digits or underscores."
        />
        <TemplateField
          name="template"
          label="Value"
          placeholder="${Webhook::Body.order_id}"
          hint="One placeholder alone keeps the type of its value."
          showsOutcome
        />
      </SubmitForm>
    </Dialog>
  );
}

export default function ParamsCard({ webhook }: OfWebhook) {
  const remove = useAction((name: string) => api.patch(`/webhooks/${webhook.id}`, { params: { [name]: null } }));
  return (
    <EntriesCard
      title="Parameters"
      about={
        <>
          Names for parts of a request, which templates read as <code>{'{{params.name}}'}</code>
        </>
      }
      what="parameter"
      most={runLimits.params}
      entries={Object.entries(webhook.params).map(([name, template]) => ({
        name,
        content: (
          <>
            <code className="mr-3 font-medium">{name}</code> <code className="text-muted">{template}</code>
          </>
        ),
      }))}
      onceRemoved="Templates that read it get nothing."
      onRemove={remove.mutate}
      dialog={(name, onClose) => <ParamDialog webhook={webhook} name={name} onClose={onClose} />}
    />
  );
}
