import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { BulkCount, BulkJobView } from '~core/api/bulk.ts';
import { countOf, type Includable, units } from '~core/api/left-out.ts';
import type { WebhookName } from '~core/api/webhook.ts';
import { type BulkSelection, describeSelection } from '~core/delivery/resend-text.ts';
import { api } from '~/api/client.ts';
import { useSession } from '~/app/session.ts';
import { RecoveryNotice } from '~/features/destinations/recovery-notice.tsx';
import { LatestFlowField } from '~/features/runs/latest-flow.tsx';
import { useNamedWebhook } from '~/features/webhooks/names.ts';
import { ChecklistField, SwitchField } from '~/forms/choice-fields.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { plural } from '~/lib/format.ts';
import { Facts } from '~/ui/card.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { unfinishedTimes } from '~/ui/filters.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Loaded } from '~/ui/states.tsx';
import { watchedJobs } from './bulk-progress.tsx';

export interface BulkPlan extends Pick<BulkSelection, 'action' | 'filter' | 'eventIds'> {
  /** Set where all the events are of one webhook. A replay then offers its destinations. */
  webhook?: WebhookName | null;
}

const WORDS = {
  replay: { verb: 'Replay', about: "Each event gets new deliveries under today's settings, with new ids." },
  redeliver: { verb: 'Redeliver', about: 'The same bytes go out under the same ids, with a fresh run of retries.' },
  cancel: { verb: 'Cancel', about: 'No more attempts are made. The events stay, and can be redelivered later.' },
  resume: { verb: 'Resume', about: 'Each run goes on from the step at which it failed.' },
  dismiss: {
    verb: 'Dismiss',
    about: 'They leave the dead letters, marked as cancelled, and can still be redelivered.',
  },
};

const INCLUDE_LABELS: Partial<Record<string, string>> = {
  alerts: 'Alerts',
  row_sends: 'Row sends',
  tests: 'Tests',
  filtered: 'Filtered or rejected events',
  fired: 'Events fired by other webhooks',
} satisfies Record<Includable, string>;

const useCount = (request: BulkSelection & { include?: string[] }, enabled = true) =>
  useQuery({
    queryKey: ['/bulk-jobs/count', request],
    queryFn: () => api.post<BulkCount>('/bulk-jobs/count', request),
    placeholderData: keepPreviousData,
    enabled,
    gcTime: 0,
  });

interface Props {
  plan: BulkPlan;
  onClose: () => void;
  onStarted?: () => void;
}

function BulkForm({ plan, verb, onClose, onStarted }: Props & { verb: string }) {
  const { action, filter, eventIds } = plan;
  const { workspace } = useSession();
  const webhook = useNamedWebhook((filter['destinationId'] ?? filter['webhookId'])?.toString()) ?? plan.webhook;
  const destinations = (action === 'replay' && plan.webhook?.destinations) || [];
  const form = useSubmission(
    { destinationIds: destinations.map(({ id }) => id), include: [] as string[], runFlow: false, latestFlow: false },
    async (): Promise<void> => {
      watchedJobs.set([(await api.post<BulkJobView>('/bulk-jobs', request)).id]);
      onStarted?.();
      onClose();
    },
  );
  const { destinationIds, include, runFlow, latestFlow } = form.values;
  const selected = { action, filter, eventIds, ...(include.length > 0 && { include }) };
  const byDefault = useCount({ action, filter, eventIds });
  const matching = useCount(selected);
  const sendsAgain = (action === 'replay' || action === 'redeliver') && !filter['type'];
  const rowSends = useCount({ ...selected, filter: { ...filter, type: 'rows.sent' } }, sendsAgain);
  const request = {
    ...selected,
    // Events that arrive after the count are not part of what is confirmed.
    filter: { ...filter, to: matching.data?.to },
    ...(destinations.length > 0 && { destinationIds }),
    ...(runFlow && { runFlow }),
    ...(latestFlow && { latestFlow }),
  };
  const optional = (byDefault.data?.leftOut ?? []).flatMap(({ reason, message }) => {
    const label = INCLUDE_LABELS[reason];
    return label ? { value: reason, label, hint: include.includes(reason) ? undefined : message } : [];
  });
  const isCounting = matching.isPlaceholderData || rowSends.isLoading || rowSends.isPlaceholderData;
  const replayed = action === 'replay' ? plan.webhook : undefined;
  const goesNowhere = Boolean(replayed) && destinationIds.length === 0 && !runFlow;
  const described = replayed ? { ...request, filter: { ...request.filter, webhookId: replayed.id } } : request;

  return (
    <Loaded query={matching}>
      {({ count, leftOut }) => (
        <SubmitForm
          form={form}
          action={`${verb} ${countOf(units[action], count)}`}
          danger={action === 'cancel'}
          disabled={count === 0 || isCounting || goesNowhere}
        >
          <Facts facts={describeSelection(described, webhook ? [webhook] : [], workspace.name)} />
          {count === 0 && leftOut.length === 0 && <Notice>Nothing matches, so there is nothing to do.</Notice>}
          {goesNowhere && <Notice tone="warn">With no destination and without the flow, nothing would be sent.</Notice>}
          {leftOut.map(({ reason, message }) => !INCLUDE_LABELS[reason] && <Notice key={reason}>{message}</Notice>)}
          {optional.length > 0 && <ChecklistField name="include" label="Also include" choices={optional} />}
          {Boolean(rowSends.data?.count) && (
            <Notice tone="warn" title={`This includes ${plural(rowSends.data?.count ?? 0, 'row send')}`}>
              Rows go out with their values of that time, even if someone has sent them again since.
            </Notice>
          )}
          {destinations.length > 1 && (
            <ChecklistField
              name="destinationIds"
              label="Destinations"
              choices={destinations.map(({ id, name }) => ({ value: id, label: name }))}
            />
          )}
          {action === 'replay' && (
            <SwitchField
              name="runFlow"
              label="Also run their flows again"
              hint="Where a webhook has one, its messages, mails and writes happen again."
            />
          )}
          {(action === 'replay' || action === 'redeliver') && (
            <RecoveryNotice
              filter={{ webhookId: webhook?.id, ...filter }}
              destinationIds={destinations.length > 0 ? destinationIds : undefined}
            />
          )}
          {action === 'resume' && <LatestFlowField />}
        </SubmitForm>
      )}
    </Loaded>
  );
}

/** Says what a bulk job would take, where it goes and which window it covers, and starts it. */
export function BulkDialog(props: Props) {
  const { action, filter, eventIds } = props.plan;
  const { verb, about } = WORDS[action === 'cancel' && filter['status'] === 'failed' ? 'dismiss' : action];
  const hasUnfinishedTime = unfinishedTimes.use().length > 0 && !eventIds;
  return (
    <Dialog title={`${verb} in bulk`} about={about} shape="medium" onClose={props.onClose}>
      {hasUnfinishedTime ? (
        <Notice tone="bad">A time in the filter is incomplete. Finish it or clear it first.</Notice>
      ) : (
        <BulkForm {...props} verb={verb} />
      )}
    </Dialog>
  );
}
