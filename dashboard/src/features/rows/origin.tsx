import { Link } from '@tanstack/react-router';
import type { Event } from '~core/api/event.ts';
import { Notice } from '~/ui/notice.tsx';
import { useViews } from './queries.ts';

function LinkToSend({ event: { webhookId, headers } }: { event: Event }) {
  const view = useViews().data?.find((each) => each.webhookId === webhookId);
  return (
    view && (
      <Notice>
        These rows are from the view {view.name}.{' '}
        <Link to={`/views/${view.id}`} search={{ send: headers['postern-delivery-id'] }} className="link">
          Open the row send
        </Link>
      </Notice>
    )
  );
}

export default function Origin({ event }: { event: Event }) {
  return event.source === 'rows' && <LinkToSend event={event} />;
}
