import { useQuery } from '@tanstack/react-query';
import type { BulkJobView } from '~core/api/bulk.ts';
import type { WebhookName } from '~core/api/webhook.ts';
import { api, type Query } from '~/api/client.ts';
import { LatestFlowField } from '~/features/runs/latest-flow.tsx';
import { ChecklistField, SwitchField } from '~/forms/choice-fields.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { plural } from '~/lib/format.ts';
import { Dialog } from '~/ui/dialog.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Loaded } from '~/ui/states.tsx';
import { countOf, watchedJobs } from './bulk-progress.tsx';

export interface BulkPlan {
  action: BulkJobView['action'];
  filter: Query;
  eventIds?: string[];
  /** What the filter stands for, as a sentence. */
  scope: string;
  /** To choose among for a replay, where all the events are of one webhook. */
  destinations?: WebhookName['destinations'];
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

type Request = Pick<BulkPlan, 'action' | 'filter' | 'eventIds'>;

const useCount = (request: Request, enabled = true) =>
  useQuery({
    queryKey: ['/bulk-jobs/count', request],
    queryFn: () => api.post<{ count: number }>('/bulk-jobs/count', request),
    enabled,
    gcTime: 0,
  });

/** Counts what a bulk job would touch, and starts it. */
export function BulkDialog({
  plan,
  onClose,
  onStarted,
}: {
  plan: BulkPlan;
  onClose: () => void;
  onStarted?: () => void;
}) {
  const { action, filter, eventIds, scope, destinations = [] } = plan;
  const { verb, about } = WORDS[action === 'cancel' && filter['status'] === 'failed' ? 'dismiss' : action];
  const choosing = action === 'replay' && destinations.length > 1;
  const request = { action, filter, eventIds };
  const matching = useCount(request);
  const sendsAgain = (action === 'replay' || action === 'redeliver') && !filter['type'];
  const rowSends = useCount({ ...request, filter: { ...filter, type: 'rows.sent' } }, sendsAgain);
  const form = useSubmission(
    { destinationIds: destinations.map(({ id }) => id), runFlow: false, latestFlow: false },
    async ({ destinationIds, runFlow, latestFlow }) => {
      const job = await api.post<BulkJobView>('/bulk-jobs', {
        ...request,
        ...(choosing && { destinationIds }),
        ...(runFlow && { runFlow }),
        ...(latestFlow && { latestFlow }),
      });
      watchedJobs.set([job.id]);
      onStarted?.();
      onClose();
    },
  );
  return (
    <Dialog title={`${verb} in bulk`} about={scope} onClose={onClose}>
      <Loaded query={matching}>
        {({ count }) => (
          <SubmitForm
            form={form}
            action={`${verb} ${countOf(action, count)}`}
            danger={action === 'cancel'}
            disabled={
              count === 0 ||
              rowSends.isLoading ||
              (choosing && form.values.destinationIds.length === 0 && !form.values.runFlow)
            }
          >
            {count === 0 ? <Notice>Nothing matches, so there is nothing to do.</Notice> : <p>{about}</p>}
            {Boolean(rowSends.data?.count) && (
              <Notice tone="warn" title={`This includes ${plural(rowSends.data?.count ?? 0, 'row send')}`}>
                Rows go out with their values of that time, even if someone has sent them again since.
              </Notice>
            )}
            {choosing && (
              <ChecklistField
                name="destinationIds"
                label="To"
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
            {action === 'resume' && <LatestFlowField />}
          </SubmitForm>
        )}
      </Loaded>
    </Dialog>
  );
}
