import pMap from 'p-map';
import { isoTime } from '../../core/api/common.ts';
import type { ListenerView } from '../../core/api/listen.ts';
import { notFound } from '../../core/errors.ts';
import { runnerLimits } from '../../core/limits.ts';
import type { WebhookRow } from '../../core/tables/settings.ts';
import type { PrincipalContext } from '../auth/context.ts';
import { accessStands } from '../auth/principal.ts';
import { askLedger } from '../ledgers.ts';

/** Newest first. Whoever has lost access can read nothing already, and here loses the socket too. */
export async function listenersOf(
  { env, now }: PrincipalContext,
  { ledger, workspaceId }: WebhookRow,
): Promise<ListenerView[]> {
  const connected = await askLedger(env, ledger, (stub) => stub.listeners());
  if (!connected) throw notFound('webhook');
  const views = await pMap(
    connected.toSorted((a, b) => b.connectedAt - a.connectedAt),
    async ({ tag, owner, id, name, forwardUrl, destinationId, connectedAt, lastSeenAt }) => {
      if (await accessStands(env, { type: 'key', hash: owner }, workspaceId, 'events:read', now)) {
        const times = { connectedAt: isoTime(connectedAt), lastSeenAt: isoTime(lastSeenAt) };
        return [{ id, name, forwardUrl, destinationId, ...times }];
      }
      await askLedger(env, ledger, (stub) => stub.dismissListener(tag));
      return [];
    },
    { concurrency: runnerLimits.connections },
  );
  return views.flat();
}
