// Links and tools as the API shows them, with their state and their counts.
import { and, eq, inArray, or, type SQL, sql } from 'drizzle-orm';
import pMap from 'p-map';
import { isoTime, isoTimeOrNull } from '../../core/api/common.ts';
import type { LinkEnd, LinkView } from '../../core/api/link.ts';
import { describeFlow } from '../../core/flows/graph.ts';
import { toolIdOf } from '../../core/ids.ts';
import { linkLimits, runnerLimits } from '../../core/limits.ts';
import { flowLinks, flows } from '../../core/tables/flows.ts';
import { type WebhookRow, webhooks, type WorkspaceRow, workspaces } from '../../core/tables/settings.ts';
import type { PrincipalContext } from '../auth/context.ts';
import { reaches } from '../auth/principal.ts';
import { listOf } from '../database.ts';
import { askLedger } from '../ledgers.ts';

export type LinkRow = typeof flowLinks.$inferSelect & { kind?: 'tool' };

interface End {
  webhook: WebhookRow;
  workspace: WorkspaceRow;
}

/** The organization's webhooks that can be an end of a link. */
export const endsWhere = ({ db, principal }: PrincipalContext, where: SQL | undefined): Promise<End[]> =>
  db
    .select({ webhook: webhooks, workspace: workspaces })
    .from(webhooks)
    .innerJoin(workspaces, eq(workspaces.id, webhooks.workspaceId))
    .where(
      and(
        where,
        eq(workspaces.organizationId, principal.organizationId),
        eq(webhooks.deleted, false),
        eq(webhooks.ofView, false),
      ),
    );

export function viewEnd({ principal }: PrincipalContext, { webhook, workspace }: End): LinkEnd {
  const visible = reaches(principal, workspace);
  const names = { name: visible ? webhook.settings.name : null, workspaceName: visible ? workspace.name : null };
  return { webhookId: webhook.id, workspaceId: workspace.id, ...names };
}

/** The tools of this webhook's AI nodes, and those that point at it. */
export async function toolsAround({ db, principal }: PrincipalContext, webhookId: string): Promise<LinkRow[]> {
  const ours = db
    .select({ id: webhooks.id })
    .from(webhooks)
    .innerJoin(workspaces, eq(workspaces.id, webhooks.workspaceId))
    .where(eq(workspaces.organizationId, principal.organizationId));
  const rows = await db
    .select()
    .from(flows)
    .where(
      and(inArray(flows.webhookId, ours), or(eq(flows.webhookId, webhookId), sql`instr(${flows.graph}, ${webhookId})`)),
    );
  return rows.flatMap(({ webhookId: sourceId, graph, updatedAt: createdAt }) =>
    describeFlow(graph)
      .tools.filter((tool) => sourceId === webhookId || tool.webhookId === webhookId)
      .map(({ nodeId, webhookId: targetId, enabled }): LinkRow => {
        const waits = { mode: 'sync', timeoutSeconds: linkLimits.toolWaitSeconds } as const;
        return {
          kind: 'tool',
          id: toolIdOf(nodeId, targetId),
          sourceId,
          sourceNodeId: nodeId,
          targetId,
          enabled,
          createdAt,
          ...waits,
        };
      }),
  );
}

function hindrance({ webhook: { settings } }: End, role: string, needsConsent: boolean): string | null {
  if (!settings.enabled) return `The ${role} is disabled.`;
  return needsConsent && !settings.internalCalls ? `The ${role} has internal calls off.` : null;
}

export async function viewLinks(context: PrincipalContext, rows: LinkRow[]): Promise<LinkView[]> {
  const { env, db } = context;
  const sourceIds = rows.map(({ sourceId }) => sourceId);
  const ends = await endsWhere(
    context,
    inArray(webhooks.id, listOf([...sourceIds, ...rows.map(({ targetId }) => targetId)])),
  );
  const withNodes = rows.flatMap(({ sourceId, sourceNodeId }) => (sourceNodeId ? sourceId : []));
  const graphs = await db
    .select()
    .from(flows)
    .where(inArray(flows.webhookId, listOf(withNodes)));
  const countsOf = async ({ webhook }: End) =>
    [webhook.id, await askLedger(env, webhook.ledger, (stub) => stub.firingCounts())] as const;
  const sources = ends.filter(({ webhook }) => sourceIds.includes(webhook.id));
  const counts = new Map(await pMap(sources, countsOf, { concurrency: runnerLimits.connections }));

  return rows.flatMap(({ id, kind, sourceId, sourceNodeId, targetId, mode, timeoutSeconds, enabled, createdAt }) => {
    const [source, target] = [sourceId, targetId].map((wanted) => ends.find(({ webhook }) => webhook.id === wanted));
    if (!source || !target) return [];
    const reason = hindrance(source, 'source', !sourceNodeId) ?? hindrance(target, 'target', true);
    const node = graphs
      .find(({ webhookId }) => webhookId === sourceId)
      ?.graph.nodes.find((each) => each.id === sourceNodeId);
    const fired = counts.get(sourceId)?.[id];
    return {
      id,
      kind: kind ?? 'link',
      source: viewEnd(context, source),
      sourceNodeId: sourceNodeId || null,
      sourceNodeName: (reaches(context.principal, source.workspace) && node?.name) || null,
      target: viewEnd(context, target),
      mode,
      timeoutSeconds,
      enabled,
      state: enabled ? (reason ? 'waiting' : 'active') : 'paused',
      reason: enabled ? reason : null,
      firedCount: fired?.count ?? 0,
      lastFiredAt: isoTimeOrNull(fired?.lastAt),
      createdAt: isoTime(createdAt),
    } satisfies LinkView;
  });
}
