import type { Page } from '~core/api/common.ts';
import { formatDeliveryCount } from '~core/api/delivery-count.ts';
import type { DestinationView } from '~core/api/destination.ts';
import type { EventSummary } from '~core/api/event.ts';
import type { RunSummary } from '~core/api/run.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '~core/units.ts';
import { describeKept } from '~/features/calls/kept.ts';
import { deliveryLogLink } from '~/features/events/links.ts';
import { REFUSALS } from '~/features/webhooks/health.tsx';
import { formatSeconds, plural, sentence } from '~/lib/format.ts';
import type { Search } from '~/lib/hooks.ts';

export interface Concern {
  tone: 'bad' | 'warn';
  title: string;
  /** The webhook's name. */
  where?: string;
  about: string;
  link: { to: string; search?: Search };
}

const LAGGING_MS = 5 * MINUTE_MS;
/** A forged call stays kept, and must not ask for attention for ever. */
const RECENT_MS = 3 * DAY_MS;

const counted = (count: number, one: string, many: string) =>
  `${formatDeliveryCount(count)} ${count === 1 ? one : many}`;

function* ofDestination(destination: DestinationView, webhook: WebhookView): Generator<Concern> {
  const { id, name, health, paused, pausedReason, lastError, backlog, oldestPendingAt, deadLetters } = destination;
  const shared = { where: webhook.name, link: deliveryLogLink(id) };
  const told = (cause: string | null) =>
    [cause && sentence(cause), backlog > 0 && `Its backlog is ${counted(backlog, 'delivery', 'deliveries')}.`]
      .filter(Boolean)
      .join(' ');
  const waitedMs = oldestPendingAt ? Date.now() - Date.parse(oldestPendingAt) : 0;
  const isInUse = destination.enabled || backlog > 0;

  if (paused && isInUse) {
    yield {
      ...shared,
      tone: pausedReason ? 'bad' : 'warn',
      title: `${name} is paused`,
      about: told(pausedReason) || 'New events will wait for it.',
    };
  } else if (health !== 'healthy' && isInUse) {
    yield {
      ...shared,
      tone: health === 'down' ? 'bad' : 'warn',
      title: `${name} is ${health}`,
      about: told(lastError),
    };
  } else if (waitedMs > LAGGING_MS) {
    yield {
      ...shared,
      tone: 'warn',
      title: `${name} is behind`,
      about: `${told(null)} The oldest came ${formatSeconds(waitedMs / SECOND_MS, Math.floor)} ago.`,
    };
  }
  if (deadLetters > 0) {
    const title = `${counted(deadLetters, 'dead letter', 'dead letters')} for ${name}`;
    yield {
      ...shared,
      tone: 'bad',
      title,
      about: 'See why, and redeliver once the cause is mended.',
      link: { to: '/dead-letters', search: { destinationId: id } },
    };
  }
}

function* ofWebhook(webhook: WebhookView, kept: Page<EventSummary> | undefined): Generator<Concern> {
  const { id, name: where, refusing, destinations } = webhook;
  for (const destination of destinations) yield* ofDestination(destination, webhook);
  if (refusing) {
    const { tone, title, to } = REFUSALS[refusing.cause];
    yield { tone, where, title, about: refusing.reason, link: { to: to(id) } };
  }
  const its = kept?.data.filter(({ webhookId }) => webhookId === id) ?? [];
  if (its[0] && Date.now() - Date.parse(its[0].receivedAt) < RECENT_MS) {
    const link = { to: `/webhooks/${id}/calls`, search: { outcome: 'signature_invalid' } };
    yield {
      tone: 'warn',
      where,
      title: describeKept(its.length, Boolean(kept?.nextCursor)),
      about: sentence(its[0].reason ?? ''),
      link,
    };
  }
}

function* ofRuns({ id, name: where }: WebhookView, failed: Page<RunSummary> | undefined): Generator<Concern> {
  const its = failed?.data.filter(({ webhookId }) => webhookId === id) ?? [];
  if (!its[0]) return;
  yield {
    tone: 'bad',
    where,
    title: `${failed?.nextCursor ? 'At least ' : ''}${plural(its.length, 'failed run')}`,
    about: sentence(its[0].reason ?? ''),
    link: { to: `/webhooks/${id}/runs`, search: { status: 'failed' } },
  };
}

/** What needs attention now, the worst first. `gap` says why alerts go nowhere. */
export function concernsOf(
  gap: string | undefined,
  webhooks: WebhookView[],
  kept: Page<EventSummary> | undefined,
  failedRuns: Page<RunSummary> | undefined,
) {
  const concerns = webhooks.flatMap((webhook) => [...ofWebhook(webhook, kept), ...ofRuns(webhook, failedRuns)]);
  if (gap) concerns.push({ tone: 'warn', title: 'Alerts go nowhere', about: gap, link: { to: '/settings/alerts' } });
  return concerns.toSorted((a, b) => Number(b.tone === 'bad') - Number(a.tone === 'bad'));
}
