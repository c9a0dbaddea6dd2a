import type { Delivery } from '~core/api/delivery.ts';
import type { Event } from '~core/api/event.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { api } from '~/api/client.ts';
import { ChecklistField } from '~/forms/choice-fields.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { plural } from '~/lib/format.ts';
import { Dialog } from '~/ui/dialog.tsx';
import { toast } from '~/ui/toast.tsx';

const MISSED = { failed: 'Its delivery failed.', skipped: 'It was skipped.', cancelled: 'Its delivery was cancelled.' };

function standing(deliveries: Delivery[]) {
  if (deliveries.some(({ status }) => status === 'delivered'))
    return { missed: false, hint: 'It has this event already.' };
  if (deliveries.some(({ status }) => status === 'pending'))
    return { missed: false, hint: 'A delivery is on its way.' };
  const last = deliveries.at(-1)?.status as keyof typeof MISSED | undefined;
  return { missed: true, hint: last ? MISSED[last] : 'It was added later.' };
}

export function ReplayDialog({ event, webhook, onClose }: { event: Event; webhook: WebhookView; onClose: () => void }) {
  const choices = webhook.destinations.map(({ id, name }) => ({
    value: id,
    label: name,
    ...standing(event.deliveries.filter(({ destinationId }) => destinationId === id)),
  }));
  const form = useSubmission(
    { destinationIds: choices.filter(({ missed }) => missed).map(({ value }) => value) },
    async (body) => {
      await api.post(`/events/${event.id}/replay`, body);
      toast(`Replayed to ${plural(body.destinationIds.length, 'destination')}.`);
      onClose();
    },
  );
  return (
    <Dialog
      title="Replay this event"
      about="It passes today's filters and formats, and each delivery gets a new id."
      onClose={onClose}
    >
      <SubmitForm form={form} action="Replay" disabled={form.values.destinationIds.length === 0} onCancel={onClose}>
        <ChecklistField
          name="destinationIds"
          label="To"
          choices={choices.map(({ value, label, hint }) => ({ value, label, hint }))}
        />
      </SubmitForm>
    </Dialog>
  );
}
