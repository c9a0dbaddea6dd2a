import { hasPlaceholders } from '../../core/templates/index.ts';
import type { HealthLease } from '../../durable-objects/protocol.ts';
import type { Env } from '../env.ts';
import { sendAuthorized } from '../outbound/authorized.ts';
import { deadlineIn, isSuccess } from '../outbound/client.ts';
import { settingsFor } from '../settings/cache.ts';

/** A GET of the health URL, with the destination's `auth` and those of its headers that need no event. */
export async function probeHealth(env: Env, ledger: string, lease: HealthLease) {
  const settings = await settingsFor(env, ledger, lease.settingsVersion);
  const destination = settings?.destinations.find(({ id }) => id === lease.destinationId);
  const url = destination?.recovery.healthUrl;
  if (!url) return { healthy: false, durationMs: 0 };
  const fixed = Object.entries(destination.headers).filter(([, value]) => !hasPlaceholders(value));
  const headers = Object.fromEntries(fixed.map(([name, value]) => [name.toLowerCase(), value]));
  const build = async () => ({ method: 'GET' as const, url, headers });
  const { answer } = await sendAuthorized(env, destination.auth, build, deadlineIn(destination.timeoutSeconds), 1);
  return { healthy: isSuccess(answer), durationMs: answer.durationMs };
}
