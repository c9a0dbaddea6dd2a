import type { Page } from '~core/api/common.ts';
import type { Event } from '~core/api/event.ts';
import type { ListenerReply } from '~core/api/listen.ts';
import { LIVE_MS, useResource } from '~/api/queries.ts';
import { formatMs, sentence } from '~/lib/format.ts';
import { StatusCode } from '~/ui/badge.tsx';
import { Card } from '~/ui/card.tsx';
import { Code } from '~/ui/code.tsx';
import { Time } from '~/ui/time.tsx';

function Reply({ name, forwardUrl, statusCode, error, durationMs, responseBody, repliedAt }: ListenerReply) {
  return (
    <li className="grid grid-cols-1 gap-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 wrap-anywhere">
        <StatusCode status={statusCode} />
        <span className="font-medium">{name}</span>
        <code>{forwardUrl}</code>
        <span className="ml-auto text-muted">
          {formatMs(durationMs)} · <Time time={repliedAt} />
        </span>
      </div>
      {error && <p className="text-bad wrap-anywhere">{sentence(error)}</p>}
      {responseBody && <Code>{responseBody}</Code>}
    </li>
  );
}

/** Most events never meet a listener, and show nothing here. */
export default function Replies({ event }: { event: Event }) {
  const path = `/events/${event.id}/listener-replies`;
  const replies = useResource<Page<ListenerReply>>(path, {}, { everyMs: LIVE_MS }).data?.data;
  if (!replies?.length) return null;
  return (
    <Card title="Listeners" about="What local handlers answered. It does not count towards the event's status." flush>
      <ul className="divide-y">
        {replies.map((reply) => (
          <Reply key={`${reply.listenerId} ${reply.repliedAt}`} {...reply} />
        ))}
      </ul>
    </Card>
  );
}
