import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { EventSummary } from '~core/api/event.ts';
import { humanize } from '~/lib/format.ts';
import { Badge } from '~/ui/badge.tsx';
import { rowOpener } from '~/ui/table.tsx';
import { Time } from '~/ui/time.tsx';
import { sourceName } from './status.tsx';

export function EventTags({ event: { source, severity } }: { event: EventSummary }) {
  return (
    <>
      {source !== 'call' && <Badge tone="accent">{sourceName(source)}</Badge>}
      {severity !== 'info' && <Badge tone={severity === 'critical' ? 'bad' : 'warn'}>{humanize(severity)}</Badge>}
    </>
  );
}

interface Props {
  id: string;
  type: string | null;
  /** Shown here on a phone, which has no room for its column. */
  time: string;
  deliveryId?: string;
  children: ReactNode;
}

/** The link that opens a row's event, and its badges. */
export const EventCell = ({ id, type, time, deliveryId, children }: Props) => (
  <>
    <span className="flex items-center gap-2">
      <Link to={`/events/${id}`} search={{ delivery: deliveryId }} {...rowOpener}>
        {type ?? <code className="font-normal">{id}</code>}
      </Link>
      {children}
    </span>
    <span className="text-xs text-muted sm:hidden">
      <Time time={time} />
    </span>
  </>
);
