import { X } from 'lucide-react';
import { useState } from 'react';
import { isUnfinished, type RowSend, type SendStatus } from '~core/api/row-send.ts';
import type { View } from '~core/api/view.ts';
import { Button, IconButton } from '~/ui/button.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Ago } from '~/ui/time.tsx';
import { useLatestSends } from './queries.ts';
import { headlineOf, outcomeOf, SEND_TONES } from './words.tsx';

/** Not counting failures, which all show. */
const MOST_SHOWN = 3;

interface Props {
  view: View;
  /** The sends that were started on this page. */
  started: string[];
  onOpen: (id: string) => void;
}

const hasFailed = ({ status }: RowSend) => SEND_TONES[status] === 'bad';

/**
 * Whatever is under way, also a colleague's, and then its outcome until that is dismissed. The notices stay in sight
 * while the page scrolls, with failures first. A send that is dismissed and then fails shows again.
 */
export function Progress({ view, started, onOpen }: Props) {
  const sends = useLatestSends(view).data?.data ?? [];
  const [followed, setFollowed] = useState<string[]>([]);
  const [dismissedAs, setDismissedAs] = useState<Record<string, SendStatus>>({});
  const fresh = sends.filter(
    ({ id, status }) => !followed.includes(id) && (isUnfinished(status) || started.includes(id)),
  );
  if (fresh.length > 0) setFollowed([...followed, ...fresh.map(({ id }) => id)]);

  const all = sends.filter(({ id }) => followed.includes(id));
  const failures = all.filter((send) => hasFailed(send) && dismissedAs[send.id] !== send.status);
  // An older "Sent" could be taken for the outcome of the newest send.
  const isOutdated = (send: RowSend) => send !== all[0] && send.status === 'delivered' && send.missingCount === 0;
  const others = all.filter((send) => !hasFailed(send) && !dismissedAs[send.id] && !isOutdated(send));
  return (
    <div
      aria-live="polite"
      className="stack sticky top-2 z-1 max-h-[45dvh] auto-rows-max gap-2 overflow-y-auto rounded-lg bg-surface empty:absolute"
    >
      {[...failures, ...others.slice(0, MOST_SHOWN)].map((send) => (
        <Notice
          key={send.id}
          tone={send.status === 'delivered' && send.missingCount > 0 ? 'warn' : SEND_TONES[send.status]}
          title={headlineOf(view, send)}
          actions={
            <>
              <Button small onClick={() => onOpen(send.id)}>
                Details
              </Button>
              <IconButton
                icon={X}
                label="Dismiss"
                onClick={() => setDismissedAs({ ...dismissedAs, [send.id]: send.status })}
              />
            </>
          }
        >
          {outcomeOf(send)}{' '}
          {send.status === 'failed' && send.responseBody && <code className="line-clamp-1">{send.responseBody}</code>}
          {send.nextAttemptAt && send.attempts.length > 0 && (
            <>
              The next attempt is <Ago due time={send.nextAttemptAt} />.
            </>
          )}
        </Notice>
      ))}
    </div>
  );
}
