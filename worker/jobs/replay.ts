import { scopeOf } from '../../core/events.ts';
import { routeTo } from '../../core/routing.ts';
import type { Scope } from '../../core/templates/scope.ts';
import type { Env } from '../env.ts';
import { askLedger, ledgerAt } from '../ledgers.ts';
import { withScope } from '../scope.ts';
import { underSettings } from '../settings/cache.ts';

/** Routes a stored event under today's settings. Null means that it is gone. */
export async function replayEvent(
  env: Env,
  { ledger, seq }: { ledger: string; seq: number },
  destinationIds: readonly string[] | undefined,
  bulkId?: string,
) {
  const event = await askLedger(env, ledger, (stub) => stub.arrival(seq));
  if (!event?.isEvent || !event.body) return null;
  return underSettings(env, ledger, async (settings) => {
    const chosen = settings.destinations.filter(({ id }) => destinationIds?.includes(id) ?? true);
    const route = (scope: Scope) => chosen.map((destination) => routeTo(destination, scope));
    const readsPayload = chosen.some(({ filter, orderingKey }) => filter.conditions.length > 0 || orderingKey !== null);
    const routes = readsPayload
      ? await withScope(env, settings, event, route)
      : route(scopeOf(settings, event, new Uint8Array()));
    // Not retried: a second try after one that committed would replay twice.
    return ledgerAt(env, ledger).replay(settings.version, seq, routes, bulkId);
  });
}
