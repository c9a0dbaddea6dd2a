// Which events, deliveries or runs a bulk job takes.
import type { BulkRequest } from '../../core/api/bulk.ts';
import type { DeliveryStatus } from '../../core/api/delivery.ts';
import type { Includable, LeftOutCounts } from '../../core/api/left-out.ts';
import type { WorkspaceRow } from '../../core/tables/settings.ts';
import type { Env } from '../env.ts';
import type { Exclusion } from '../log/conditions.ts';
import { countDeliveries } from '../log/deliveries.ts';
import { countEvents } from '../log/events.ts';
import { countRuns } from '../log/runs.ts';

export type Replay = Extract<BulkRequest, { action: 'replay' }>;
export type Resume = Extract<BulkRequest, { action: 'resume' }>;
export type Action = Exclude<BulkRequest, Replay | Resume>;

/** A request gets these by listing them in `include`, or by setting one of the fields. */
type NamedBy = Partial<Record<Includable, string[]>>;

const SENDER_FIELDS = ['eventIds', 'id', 'source', 'webhookId', 'destinationId'];
const REPLAY: NamedBy = { alerts: SENDER_FIELDS, row_sends: SENDER_FIELDS, tests: ['eventIds', 'id', 'source'] };
const REDELIVER: NamedBy = { alerts: SENDER_FIELDS, row_sends: SENDER_FIELDS, tests: ['cause'], filtered: ['cause'] };

function exclusions(namedBy: NamedBy, { filter, eventIds, include }: Replay | Action): Exclusion[] {
  const given: Record<string, unknown> = { ...filter, eventIds };
  const kinds = Object.keys(namedBy) as Includable[];
  return kinds.filter((kind) => !include?.includes(kind) && !namedBy[kind]?.some((field) => given[field]));
}

export const replayFilter = (request: Replay) => ({
  ...request.filter,
  eventIds: request.eventIds,
  leaveOut: ['unverified' as const, ...exclusions(REPLAY, request)],
});

export const actionFilter = (request: Action) => ({
  ...request.filter,
  eventIds: request.eventIds,
  status: request.filter.status ?? [(request.action === 'cancel' ? 'pending' : 'failed') as DeliveryStatus],
  leaveOut: request.action === 'redeliver' ? ['destination_deleted' as const, ...exclusions(REDELIVER, request)] : [],
});

export const resumeFilter = ({ filter, eventIds }: Resume) => ({ ...filter, eventIds, status: ['failed' as const] });

export async function countMatching(env: Env, workspace: WorkspaceRow, request: BulkRequest) {
  const leftOut: LeftOutCounts = {};
  if (request.action === 'resume') return { total: await countRuns(env, [workspace], resumeFilter(request)), leftOut };

  const counted = await (request.action === 'replay'
    ? countEvents(env, workspace, replayFilter(request))
    : countDeliveries(env, workspace, actionFilter(request)));
  for (const { exclusion, count } of counted) if (exclusion) leftOut[exclusion] = count;
  if (request.action === 'replay' && request.eventIds)
    leftOut.not_matched = counted.reduce((rest, { count }) => rest - count, new Set(request.eventIds).size);
  return { total: counted.find(({ exclusion }) => !exclusion)?.count ?? 0, leftOut };
}
