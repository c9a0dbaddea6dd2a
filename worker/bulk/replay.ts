import type { z } from 'zod';
import type { replaySchema } from '../../core/api/event.ts';
import type { LeftOutReason } from '../../core/api/left-out.ts';
import { Refusal } from '../../core/errors.ts';
import { scopeOf } from '../../core/events/events.ts';
import { routeTo } from '../../core/ingress/routing.ts';
import { type LedgerSettings, startsRuns } from '../../core/ledger-settings.ts';
import type { Scope } from '../../core/templates/scope.ts';
import type { Env } from '../env.ts';
import { withScope } from '../events/scope.ts';
import { askLedger, ledgerAt } from '../ledgers.ts';
import { deliveryOfSend } from '../rows/progress.ts';
import { underSettings } from '../settings/cache.ts';

/** Rows go to the destination that the person chose, and to no other. A bulk job passes over the others. */
async function onlyItsOwn(
  env: Env,
  ledger: string,
  seq: number,
  wanted: readonly string[] | undefined,
  bulkId?: string,
) {
  const own = (await askLedger(env, ledger, (stub) => stub.delivery(deliveryOfSend(seq))))?.destinationId;
  if (!bulkId && wanted?.some((id) => id !== own)) {
    throw new Refusal(
      'conflict',
      'Rows are replayed only to the destination that they were sent to. Start a new send.',
    );
  }
  return own && (wanted?.includes(own) ?? true) ? [own] : [];
}

type Request = z.output<typeof replaySchema>;

function whyNoDestination(settings: LedgerSettings, { destinationIds }: Request): LeftOutReason {
  if (destinationIds?.length === 0) return 'no_flow';
  if (settings.destinations.length > 0) return 'other_destination';
  return startsRuns(settings) ? 'flow_only' : 'no_destination';
}

/** Routes a stored event under today's settings. Null means that it is gone. */
export async function replayEvent(
  env: Env,
  { ledger, seq }: { ledger: string; seq: number },
  request: Request,
  bulkId?: string,
) {
  const { destinationIds } = request;
  const event = await askLedger(env, ledger, (stub) => stub.arrival(seq));
  if (!event?.isEvent || !event.body) return null;
  const allowed = event.source === 'rows' ? await onlyItsOwn(env, ledger, seq, destinationIds, bulkId) : destinationIds;
  return underSettings(env, ledger, async (settings) => {
    const chosen = settings.destinations.filter(({ id }) => allowed?.includes(id) ?? true);
    const route = (scope: Scope) => chosen.map((destination) => routeTo(destination, scope));
    const readsPayload = chosen.some(({ filter, orderingKey }) => filter.conditions.length > 0 || orderingKey !== null);
    const routes = readsPayload
      ? await withScope(env, settings, event, route)
      : route(scopeOf(settings, event, new Uint8Array()));
    const ofOtherWebhook =
      Boolean(destinationIds?.length) && !settings.destinations.some(({ id }) => destinationIds?.includes(id));
    const runFlow = request.runFlow && !ofOtherWebhook && startsRuns(settings);
    // Not retried: a second try after one that committed would replay twice.
    const answer = await ledgerAt(env, ledger).replay(settings.version, seq, routes, { runFlow, bulkId });
    if (answer.status !== 'replayed') return answer;

    const leftOut = routes.flatMap(({ stopped }): LeftOutReason[] =>
      stopped ? [stopped.cause === 'disabled' ? 'destination_disabled' : 'destination_filter'] : [],
    );
    if (routes.length === 0 && !runFlow)
      leftOut.push(ofOtherWebhook ? 'other_webhook' : whyNoDestination(settings, request));
    const sent = runFlow || routes.some(({ stopped }) => !stopped);
    return { status: answer.status, deliveries: answer.deliveries, flowStarted: runFlow, sent, leftOut };
  });
}
