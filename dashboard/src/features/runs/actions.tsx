import { Ban, Play } from 'lucide-react';
import { useState } from 'react';
import type { RunSummary } from '~core/api/run.ts';
import { api } from '~/api/client.ts';
import { useAction } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { Button } from '~/ui/button.tsx';
import { confirm } from '~/ui/confirm.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { LatestFlowField } from './latest-flow.tsx';

function ResumeDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const form = useSubmission({ latestFlow: false }, (body) => api.post(`/runs/${id}/resume`, body).then(onClose));
  return (
    <Dialog
      title="Resume this run"
      about="It goes on from the steps that failed. No finished step runs again."
      onClose={onClose}
    >
      <SubmitForm form={form} action="Resume" onCancel={onClose}>
        <LatestFlowField />
      </SubmitForm>
    </Dialog>
  );
}

export function RunActions({ run: { id, status } }: { run: RunSummary }) {
  const [resuming, setResuming] = useState(false);
  const cancel = useAction(() => api.post(`/runs/${id}/cancel`), 'The run is cancelled.');
  async function askToCancel() {
    const about = 'It takes no more steps, and cannot be resumed. Deliveries that wait for its validator are skipped.';
    if (await confirm({ title: 'Cancel this run?', about, action: 'Cancel the run', danger: true })) cancel.mutate();
  }
  if (!useSession().can('events:write') || (status !== 'pending' && status !== 'failed')) return null;
  return (
    <>
      <Button icon={Ban} busy={cancel.isPending} onClick={() => void askToCancel()}>
        Cancel run
      </Button>
      {status === 'failed' && (
        <Button variant="primary" icon={Play} onClick={() => setResuming(true)}>
          Resume
        </Button>
      )}
      {resuming && <ResumeDialog id={id} onClose={() => setResuming(false)} />}
    </>
  );
}
