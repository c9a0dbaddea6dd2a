import { toBytes } from '../../core/bytes.ts';
import { alertPayload, orderingKeyOf } from '../../core/events/alerts.ts';
import { deliveryIdOf } from '../../core/ids.ts';
import type { AlertLease } from '../../durable-objects/protocol.ts';
import type { Env } from '../env.ts';
import { fire } from '../events/fire.ts';
import { settingsFor } from '../settings/cache.ts';

/** Makes an alert an event on the workspace's alert webhook. */
export async function handOverAlert(env: Env, ledger: string, lease: AlertLease) {
  const source = await settingsFor(env, ledger, lease.settingsVersion);
  if (!source?.alertLedger) return;
  await fire(env, source.alertLedger, {
    source: 'alert',
    key: deliveryIdOf(ledger, lease.job),
    type: lease.alert.type,
    orderingKey: orderingKeyOf(lease.alert),
    bytes: toBytes(JSON.stringify(alertPayload(lease.alert, source))),
    headers: { 'content-type': 'application/json' },
  });
}
