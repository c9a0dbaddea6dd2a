import type { RunStatus, StepStatus } from '~core/api/run.ts';
import { Badge, type Tone } from '~/ui/badge.tsx';

type Looks<Status extends string> = Record<Status, { tone: Tone; label: string }>;

export const RUN_LOOKS: Looks<RunStatus> = {
  pending: { tone: 'warn', label: 'Running' },
  succeeded: { tone: 'good', label: 'Succeeded' },
  rejected: { tone: 'neutral', label: 'Rejected' },
  failed: { tone: 'bad', label: 'Failed' },
  cancelled: { tone: 'neutral', label: 'Cancelled' },
};

export const STEP_LOOKS: Looks<StepStatus> = {
  succeeded: { tone: 'good', label: 'Done' },
  stopped: { tone: 'neutral', label: 'Stopped' },
  rejected: { tone: 'warn', label: 'Rejected' },
  retried: { tone: 'warn', label: 'Retried' },
  failed: { tone: 'bad', label: 'Failed' },
  skipped: { tone: 'neutral', label: 'Skipped' },
  waiting: { tone: 'warn', label: 'Waiting' },
  timed_out: { tone: 'warn', label: 'Timed out' },
};

export const RunBadge = ({ status }: { status: RunStatus }) => (
  <Badge dot tone={RUN_LOOKS[status].tone}>
    {RUN_LOOKS[status].label}
  </Badge>
);
