import { Link } from '@tanstack/react-router';
import { Send } from 'lucide-react';
import type { Page } from '~core/api/common.ts';
import type { EventSummary } from '~core/api/event.ts';
import type { TestResult } from '~core/api/test-event.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { api } from '~/api/client.ts';
import { useAction, useResource } from '~/api/queries.ts';
import { StatusBadge } from '~/features/events/status.tsx';
import { Outcome } from '~/features/testing/outcome.tsx';
import { Button } from '~/ui/button.tsx';
import { Ago } from '~/ui/time.tsx';
import { Step } from './step.tsx';

interface Props {
  webhook: WebhookView;
  /** Saves what has been typed above, and says whether the test can go ahead. */
  finishTyping: () => Promise<boolean>;
}

/** A test's outcome, and the newest events from the real sender. */
export function Arrivals({ webhook, finishTyping }: Props) {
  const test = useAction(async () => (await finishTyping()) && api.post<TestResult>(`/webhooks/${webhook.id}/test`));
  const events = useResource<Page<EventSummary>>('/events', { webhookId: webhook.id, limit: 10 }, { everyMs: 1500 });
  const real = events.data?.data.filter((event) => !event.test).slice(0, 3) ?? [];
  return (
    <Step number={3} title="Watch one arrive" done={events.data?.data.some(({ status }) => status === 'delivered')}>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <Button icon={Send} busy={test.isPending} onClick={() => test.mutate()}>
          Send a test
        </Button>
        <span className="flex items-center gap-2 text-muted">
          <span className="size-2 shrink-0 animate-pulse rounded-full bg-lamp" /> Events from your sender show here as
          they arrive
        </span>
      </div>
      {test.data && <Outcome webhook={webhook} result={test.data} />}
      {real.length > 0 && (
        <ul aria-label="Events" className="divide-y rounded-lg border">
          {real.map(({ id, status, type, reason, receivedAt }) => (
            <li key={id}>
              <Link to={`/events/${id}`} className="flex items-center gap-2.5 px-3 py-2 hover:bg-sunken">
                <StatusBadge status={status} />
                <span className="min-w-0 flex-1 truncate">{reason ?? type ?? id}</span>
                <span className="text-muted">
                  <Ago time={receivedAt} />
                </span>
              </Link>
            </li>
          ))}
        </ul>
      )}
    </Step>
  );
}
