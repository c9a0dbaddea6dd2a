// Links, nodes, tools, chains, alerts and row sends all make their events here, past the webhook's protections.
import type { Source } from '../../core/api/event.ts';
import type { Bytes } from '../../core/bytes.ts';
import { unavailable } from '../../core/errors.ts';
import { type Caller, routeInternal } from '../../core/events/events.ts';
import type { HeaderMap } from '../../core/ingress/call.ts';
import { dedupKey } from '../../core/ingress/dedup.ts';
import type { LedgerSettings } from '../../core/ledger-settings.ts';
import { settingsLimits } from '../../core/limits.ts';
import { type Capacity, type Lease, NO_CAPACITY } from '../../durable-objects/protocol.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';
import { underSettings } from '../settings/cache.ts';
import { acceptEvent } from './accept.ts';

export interface Firing {
  source: Source;
  /** A second firing under the same key gives the first one's event. */
  key: string;
  type?: string;
  bytes: Bytes;
  headers: HeaderMap;
  caller?: Caller;
  hops?: number;
  /** It goes to this destination alone, whatever its filter. */
  destinationId?: string;
  /** For the destinations that have no ordering key of their own. */
  orderingKey?: string;
  /** What the caller can start at once. By default the queue does. */
  capacity?: Capacity;
  /** A reason why a webhook with these settings is not to be fired. */
  objection?: (target: LedgerSettings) => string | undefined;
}

export type Fired = { status: 'fired'; seq: number; leases: Lease[] } | { status: 'refused'; reason: string };

function objectionTo(target: LedgerSettings, { destinationId, objection }: Firing) {
  if (!target.webhook.enabled) return `${target.webhook.name} is disabled`;
  if (destinationId && !target.destinations.some(({ id, enabled }) => id === destinationId && enabled)) {
    return 'the destination is disabled or has been deleted';
  }
  return objection?.(target);
}

/** Throws when the target cannot take it now. */
export async function fire(env: Env, ledger: string, firing: Firing): Promise<Fired> {
  const { source, key, type, bytes, headers, caller, hops = 0, destinationId, capacity = NO_CAPACITY } = firing;
  const dedup = {
    key: dedupKey('job', key),
    fingerprint: null,
    windowSeconds: settingsLimits.dedupWindowSeconds,
  };
  const request = { source, headers, query: '' };

  const answer = await underSettings<Fired>(env, ledger, async (target) => {
    const reason = objectionTo(target, firing);
    if (reason) {
      const confirmed = await askLedger(env, ledger, (stub) => stub.keep(target.version, null));
      return confirmed.status === 'stale' ? confirmed : { status: 'refused', reason };
    }
    const { routes, ...labels } = routeInternal(target, { ...request, caller, type, receivedAt: Date.now() }, bytes);
    const ordered = routes.map((route) => ({ ...route, orderingKey: route.orderingKey ?? firing.orderingKey }));
    const chosen = destinationId ? [{ destinationId }] : ordered;
    const admission = { ...labels, routes: chosen, dedup, caller, hops, senderId: null, verified: null };
    const arrival = { ...request, requestId: dedup.key, call: null, bytes, reply: null };
    const result = await acceptEvent(env, target, arrival, admission, { capacity });
    switch (result.status) {
      case 'stale':
        return result;
      case 'accepted':
        return { status: 'fired', seq: result.seq, leases: result.leases };
      case 'deduplicated':
        return { status: 'fired', seq: result.seq, leases: [] };
      default:
        throw unavailable(`${target.webhook.name} cannot take events at the moment.`);
    }
  });
  return answer ?? { status: 'refused', reason: 'the webhook has been deleted' };
}
