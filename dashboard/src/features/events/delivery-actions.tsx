import { Ban, FastForward, RefreshCw } from 'lucide-react';
import type { DeliverySummary } from '~core/api/delivery.ts';
import { api } from '~/api/client.ts';
import { useAction } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { confirm } from '~/ui/confirm.tsx';
import type { MenuItem } from '~/ui/menu.tsx';

/** What this reader can do to a delivery as it stands. */
export function useDeliveryActions({ id, status }: DeliverySummary): Record<'send' | 'stop', MenuItem | false> {
  const mayAct = useSession().can('events:write');
  const redeliver = useAction(() => api.post(`/deliveries/${id}/redeliver`), 'Queued for delivery.');
  const cancel = useAction(
    () => api.post(`/deliveries/${id}/cancel`),
    status === 'failed' ? 'Dismissed.' : 'Cancelled.',
  );
  async function send() {
    const about = 'The target has accepted it already. It gets the same bytes under the same webhook-id.';
    if (status !== 'delivered' || (await confirm({ title: 'Send it again?', about, action: 'Redeliver' })))
      redeliver.mutate();
  }
  const sending =
    status === 'pending' ? { label: 'Retry now', icon: FastForward } : { label: 'Redeliver', icon: RefreshCw };
  return {
    // A skipped delivery has no bytes to send again; its event can be replayed.
    send: mayAct && status !== 'skipped' && { ...sending, run: send },
    stop: mayAct &&
      (status === 'pending' || status === 'failed') && {
        label: status === 'failed' ? 'Dismiss' : 'Cancel delivery',
        icon: Ban,
        run: cancel.mutate,
      },
  };
}
