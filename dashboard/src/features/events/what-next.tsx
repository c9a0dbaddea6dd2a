import type { ReactNode } from 'react';
import type { Delivery } from '~core/api/delivery.ts';
import { Ago, Time } from '~/ui/time.tsx';

export const CANCELLING = 'The attempt that is under way cannot be stopped, and may still arrive. No retry follows it.';

/** What a pending delivery waits for, as a sentence. */
export function whatNext({ waitingFor, nextAttemptAt, attemptCount, cancelling }: Delivery): ReactNode {
  if (cancelling) return CANCELLING;
  const when = nextAttemptAt && (
    <>
      <Ago time={nextAttemptAt} due /> (<Time time={nextAttemptAt} />)
    </>
  );
  const next = `Attempt ${attemptCount + 1}`;
  return {
    answer: "Waiting for the target's answer.",
    turn: `${next} starts as soon as it has its turn.`,
    retry: (
      <>
        {next} follows {when}.
      </>
    ),
    circuit: <>The circuit is open, so nothing is sent. The target is tried again {when}.</>,
    earlier_event: 'It waits for an earlier event with the same ordering key.',
    validator: "It waits for the flow's validator to accept the event.",
    resume: 'It waits until the destination is enabled and no longer paused.',
  }[waitingFor ?? 'turn'];
}
