import { alertPayload } from '../../core/alerts.ts';
import { toBytes } from '../../core/bytes.ts';
import { dedupKey } from '../../core/dedup.ts';
import { deliveryIdOf } from '../../core/ids.ts';
import { routeTo } from '../../core/routing.ts';
import { DAY_SECONDS } from '../../core/units.ts';
import type { AlertLease } from '../../durable-objects/protocol.ts';
import type { Env } from '../env.ts';
import { askLedger } from '../ledgers.ts';
import { scopeOf } from '../scope.ts';
import { settingsFor, underSettings } from '../settings/cache.ts';

const NO_CAPACITY = { jobs: 0, withinMs: 0 };

/** Makes an alert an event on the workspace's alert webhook. False means that it should be tried again. */
export async function handOverAlert(env: Env, ledger: string, lease: AlertLease): Promise<boolean> {
  const source = await settingsFor(env, ledger, lease.settingsVersion);
  if (!source?.alertLedger) return true;
  const payload = alertPayload(lease.alert, source);
  const bytes = toBytes(JSON.stringify(payload));
  const requestId = deliveryIdOf(ledger, lease.job);
  const dedup = { key: await dedupKey('job', requestId), fingerprint: null, windowSeconds: 7 * DAY_SECONDS };
  const labels = { type: payload.type, severity: payload.severity, category: payload.category };
  const request = { source: 'alert', headers: { 'content-type': 'application/json' }, query: '' } as const;

  const answer = await underSettings(env, source.alertLedger, (target) => {
    const scope = scopeOf(target, { ...request, ...labels, id: null, receivedAt: Date.now() }, bytes);
    const routes = target.destinations.map((destination) => routeTo(destination, scope));
    const arrival = { ...request, requestId, call: null, body: { bytes }, reply: null };
    const admission = { ...labels, dedup, routes, senderId: null, verified: null, hops: 0 };
    return askLedger<{ status: string }>(env, target.ledger, (stub) =>
      target.webhook.enabled
        ? stub.accept(target.version, arrival, admission, { capacity: NO_CAPACITY })
        : stub.keep(target.version, null, 0),
    );
  });
  return answer?.status !== 'unavailable';
}
