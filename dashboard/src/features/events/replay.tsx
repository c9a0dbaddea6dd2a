import type { Delivery } from '~core/api/delivery.ts';
import type { Event, ReplayResult } from '~core/api/event.ts';
import type { FlowView } from '~core/api/flow.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { describeReplay, sentAnything } from '~core/delivery/resend-text.ts';
import { api } from '~/api/client.ts';
import { useResource } from '~/api/queries.ts';
import { RecoveryNotice } from '~/features/destinations/recovery-notice.tsx';
import { ChecklistField, SwitchField } from '~/forms/choice-fields.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { Notice } from '~/ui/notice.tsx';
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
  // Rows go only to the destination that was chosen for them.
  const offered = webhook.destinations.filter(
    ({ id }) => event.source !== 'rows' || id === event.deliveries[0]?.destinationId,
  );
  const choices = offered.map(({ id, name, enabled }) => ({
    value: id,
    label: name,
    ...(enabled
      ? standing(event.deliveries.filter(({ destinationId }) => destinationId === id))
      : { missed: false, hint: 'It is disabled, so nothing is sent to it.' }),
  }));
  const flow = useResource<FlowView>(`/webhooks/${webhook.id}/flow`, {}, { enabled: event.source !== 'rows' });
  const hasFlow = Boolean(flow.data?.nodes.length);
  const initial = { destinationIds: choices.filter(({ missed }) => missed).map(({ value }) => value), runFlow: false };
  const form = useSubmission(initial, async (body) => {
    const result = await api.post<ReplayResult>(`/events/${event.id}/replay`, body);
    toast(describeReplay(result, 'the event'), sentAnything(result) ? 'good' : 'bad');
    onClose();
  });
  const { destinationIds, runFlow } = form.values;
  return (
    <Dialog
      title="Replay this event"
      about="It passes today's filters and formats, and each delivery gets a new id."
      onClose={onClose}
    >
      <SubmitForm form={form} action="Replay" disabled={destinationIds.length === 0 && !runFlow} onCancel={onClose}>
        {choices.length > 0 ? (
          <ChecklistField
            name="destinationIds"
            label="To"
            choices={choices.map(({ value, label, hint }) => ({ value, label, hint }))}
          />
        ) : (
          <Notice>This webhook has no destination.</Notice>
        )}
        <RecoveryNotice filter={{ webhookId: webhook.id }} destinationIds={destinationIds} />
        {hasFlow && (
          <SwitchField
            name="runFlow"
            label="Run the flow again"
            hint="Its messages, mails and writes happen again too."
          />
        )}
      </SubmitForm>
    </Dialog>
  );
}
