// Why a replay, a redelivery or another bulk action did not do all that it was asked to.
import { z } from 'zod';

/** What a bulk job leaves out unless its request names it. */
export const includables = ['alerts', 'row_sends', 'tests', 'filtered', 'fired'] as const;
export type Includable = (typeof includables)[number];

const NOUNS = {
  event: ['event', 'events'],
  delivery: ['delivery', 'deliveries'],
  run: ['run', 'runs'],
} as const;
type Unit = keyof typeof NOUNS;

export const units = { replay: 'event', redeliver: 'delivery', cancel: 'delivery', resume: 'run' } as const;
export type BulkAction = keyof typeof units;

export const countOf = (unit: Unit, count: number) =>
  `${count.toLocaleString('en')} ${NOUNS[unit][count === 1 ? 0 : 1]}`;

/** A reason without a `unit` counts what the action works on. */
const REASONS = {
  alerts: { why: 'alerts may be out of date' },
  row_sends: { why: 'row sends hold the values from the time they were sent' },
  tests: { why: 'test events hold sample data' },
  filtered: { why: 'stopped earlier by a filter or a validator' },
  fired: { why: 'fired by another webhook, whose own events fire it again when they are replayed' },
  unverified: { why: 'the signature check failed. Verify the calls again to release them' },
  not_matched: { why: 'the id is unknown or does not match the filter', unit: 'event' },
  other_webhook: { why: 'the chosen destinations belong to another webhook' },
  other_destination: { why: 'rows are replayed only to the destination they were sent to' },
  flow_only: { why: 'the webhook has only a flow or links, and running the flow was not requested' },
  no_destination: { why: 'the webhook has no destination' },
  no_flow: { why: 'the webhook has no flow to run' },
  destination_filter: { why: "the destination's filter does not match", unit: 'delivery' },
  destination_disabled: { why: 'the destination is disabled', unit: 'delivery' },
  destination_deleted: { why: 'the destination was deleted. Replay the events to send them to another' },
  flow_changed: { why: 'the latest flow lacks a node or a result that is needed. Open the run to see which' },
  expired: { why: "the event's body has passed the retention period" },
  not_found: { why: 'deleted or expired since the job started' },
  changed: { why: 'the status changed after the job started' },
} satisfies Record<string, { why: string; unit?: Unit }>;

export type LeftOutReason = keyof typeof REASONS;
export type LeftOutCounts = Partial<Record<LeftOutReason, number>>;
const reasons = Object.keys(REASONS) as LeftOutReason[];

export const leftOutSchema = z
  .array(z.object({ reason: z.enum(reasons), count: z.int(), message: z.string() }).meta({ id: 'LeftOut' }))
  .describe('What is not sent or changed, by reason.');

export type LeftOut = z.output<typeof leftOutSchema>;

export function addReasons(counts: LeftOutCounts, more: readonly LeftOutReason[]): LeftOutCounts {
  const total = { ...counts };
  for (const reason of more) total[reason] = (total[reason] ?? 0) + 1;
  return total;
}

export const viewLeftOut = (action: BulkAction, counts: LeftOutCounts): LeftOut =>
  reasons.flatMap((reason) => {
    const count = counts[reason];
    const { why, unit = units[action] }: { why: string; unit?: Unit } = REASONS[reason];
    return count ? { reason, count, message: `${countOf(unit, count)} left out: ${why}.` } : [];
  });
