// Which events, deliveries or runs a bulk job takes.
import type { BulkRequest } from '../../core/api/bulk.ts';
import type { DeliveryStatus } from '../../core/api/delivery.ts';
import type { Includable, LeftOutCounts } from '../../core/api/left-out.ts';
import type { WorkspaceRow } from '../../core/tables/settings.ts';
import type { Env } from '../env.ts';
import type { Exclusion, LogFilter } from '../log/conditions.ts';
import { countDeliveries } from '../log/deliveries.ts';
import { countEvents } from '../log/events.ts';
import { countRuns } from '../log/runs.ts';

export type Replay = Extract<BulkRequest, { action: 'replay' }>;
export type Resume = Extract<BulkRequest, { action: 'resume' }>;
export type Action = Exclude<BulkRequest, Replay | Resume>;

/** A request gets these by listing them in `include`, or by setting one of the fields. */
type NamedBy = Partial<Record<Includable, string[]>>;

const SENDER_FIELDS = ['eventIds', 'id', 'source', 'webhookId', 'destinationId'];
const REPLAY: NamedBy = {
  alerts: SENDER_FIELDS,
  row_sends: SENDER_FIELDS,
  tests: ['eventIds', 'id', 'source'],
  fired: [...SENDER_FIELDS, 'ofOneWebhook'],
};
const REDELIVER: NamedBy = { alerts: SENDER_FIELDS, row_sends: SENDER_FIELDS, tests: ['cause'], filtered: ['cause'] };
const RESUME: NamedBy = { tests: ['eventIds', 'correlationId'] };

function exclusions(namedBy: NamedBy, { filter, eventIds, include }: BulkRequest): Exclusion[] {
  const given: Record<string, unknown> = { ...filter, eventIds };
  // Set when the request's destinations are all of one webhook.
  given['ofOneWebhook'] = (filter as LogFilter).webhookIds?.length === 1;
  const kinds = Object.keys(namedBy) as Includable[];
  return kinds.filter((kind) => !include?.includes(kind) && !namedBy[kind]?.some((field) => given[field]));
}

export const replayFilter = (request: Replay) => ({
  ...request.filter,
  eventIds: request.eventIds,
  runFlow: request.runFlow,
  leaveOut: ['unverified' as const, ...exclusions(REPLAY, request)],
});

export const actionFilter = (request: Action) => ({
  ...request.filter,
  eventIds: request.eventIds,
  status: request.filter.status ?? [(request.action === 'cancel' ? 'pending' : 'failed') as DeliveryStatus],
  leaveOut: request.action === 'redeliver' ? ['destination_deleted' as const, ...exclusions(REDELIVER, request)] : [],
});

export const resumeFilter = (request: Resume) => ({
  ...request.filter,
  eventIds: request.eventIds,
  status: ['failed' as const],
  leaveOut: exclusions(RESUME, request),
});

function countByExclusion(env: Env, workspace: WorkspaceRow, request: BulkRequest) {
  if (request.action === 'replay') return countEvents(env, workspace, replayFilter(request));
  if (request.action === 'resume') return countRuns(env, workspace, resumeFilter(request));
  return countDeliveries(env, workspace, actionFilter(request));
}

export async function countMatching(env: Env, workspace: WorkspaceRow, request: BulkRequest) {
  const leftOut: LeftOutCounts = {};
  const counted = await countByExclusion(env, workspace, request);
  for (const { exclusion, count } of counted) if (exclusion) leftOut[exclusion] = count;
  if (request.action === 'replay' && request.eventIds)
    leftOut.not_matched = counted.reduce((rest, { count }) => rest - count, new Set(request.eventIds).size);
  return { total: counted.find(({ exclusion }) => !exclusion)?.count ?? 0, leftOut };
}
