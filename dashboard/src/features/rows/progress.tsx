import { X } from 'lucide-react';
import { useState } from 'react';
import { isUnfinished } from '~core/api/row-send.ts';
import type { View } from '~core/api/view.ts';
import { Button, IconButton } from '~/ui/button.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Ago } from '~/ui/time.tsx';
import { useLatestSends } from './queries.ts';
import { headlineOf, outcomeOf, SEND_TONES } from './words.tsx';

const MOST_SHOWN = 3;

interface Props {
  view: View;
  /** The sends that were started on this page. */
  started: string[];
  onOpen: (id: string) => void;
}

/** Whatever is under way, also a colleague's, and then its outcome until that is dismissed. */
export function Progress({ view, started, onOpen }: Props) {
  const sends = useLatestSends(view).data?.data ?? [];
  const [shown, setShown] = useState<Record<string, boolean>>({});
  const fresh = sends.filter(({ id, status }) => !(id in shown) && (isUnfinished(status) || started.includes(id)));
  if (fresh.length > 0) setShown({ ...shown, ...Object.fromEntries(fresh.map(({ id }) => [id, true])) });
  return (
    <div aria-live="polite" className="stack gap-2 empty:absolute">
      {sends
        .filter(({ id }) => shown[id])
        .slice(0, MOST_SHOWN)
        .map((send) => (
          <Notice
            key={send.id}
            tone={send.status === 'delivered' && send.missingCount > 0 ? 'warn' : SEND_TONES[send.status]}
            title={headlineOf(view, send)}
            actions={
              <>
                <Button small onClick={() => onOpen(send.id)}>
                  Details
                </Button>
                <IconButton icon={X} label="Dismiss" onClick={() => setShown({ ...shown, [send.id]: false })} />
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
