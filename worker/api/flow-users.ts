// What depends on a credential or a webhook: saved flows, chains, and the earlier flows of unfinished runs.
import { and, eq, or, sql } from 'drizzle-orm';
import pMap from 'p-map';
import type { NodeOrChain } from '../../core/api/link.ts';
import { Refusal } from '../../core/errors.ts';
import { describeFlow } from '../../core/flows/graph.ts';
import { runnerLimits } from '../../core/limits.ts';
import { flows } from '../../core/tables/flows.ts';
import { destinations, webhooks, type WorkspaceRow } from '../../core/tables/settings.ts';
import { MINUTE_MS } from '../../core/units.ts';
import type { PrincipalContext } from '../auth/context.ts';
import { askLedger } from '../ledgers.ts';
import { logGaps, refuseIfRebuilding } from '../log/gaps.ts';
import { flowVersionsInUse } from '../log/runs.ts';

const concurrency = runnerLimits.connections;
const webhookName = sql<string>`${webhooks.settings} ->> 'name'`;
const liveIn = (workspaceId: string) => and(eq(webhooks.workspaceId, workspaceId), eq(webhooks.deleted, false));

/** The replaced flow versions that pending or failed runs of the workspace still follow, described. */
export async function flowsOfUnfinishedRuns({ env, db, now }: PrincipalContext, workspace: WorkspaceRow) {
  const changed = await db
    .select({
      webhookId: webhooks.id,
      webhookName,
      ledger: webhooks.ledger,
      version: flows.version,
      updatedAt: flows.updatedAt,
    })
    .from(flows)
    .innerJoin(webhooks, eq(webhooks.id, flows.webhookId))
    .where(and(liveIn(workspace.id), sql`${flows.version} > 1`));
  if (changed.length === 0) return [];
  const gaps = await logGaps(env, [workspace], { webhookIds: changed.map(({ webhookId }) => webhookId) });
  refuseIfRebuilding(gaps, 'Postern cannot tell whether unfinished runs need this');
  const readLog = async () =>
    (await flowVersionsInUse(env, workspace)).flatMap(({ webhookId, version }) => {
      const owner = changed.find((each) => each.webhookId === webhookId && each.version !== version);
      return owner ? { owner, version } : [];
    });

  // The log trails the ledgers: it may lack a run that started just before a save, or show one that has just ended.
  const logged = new Set((await readLog()).map(({ owner }) => owner));
  const unsure = changed.filter((each) => logged.has(each) || each.updatedAt > now - MINUTE_MS);
  if (unsure.length === 0) return [];
  await pMap(unsure, ({ ledger }) => askLedger(env, ledger, (stub) => stub.catchUpLog()), { concurrency });

  const described = async ({ owner, version }: Awaited<ReturnType<typeof readLog>>[number]) => {
    const flow = await askLedger(env, owner.ledger, (stub) => stub.flow(version));
    return flow ? [{ webhookId: owner.webhookId, webhookName: owner.webhookName, ...describeFlow(flow) }] : [];
  };
  return (await pMap(await readLog(), described, { concurrency })).flat();
}

/** Gives the webhooks whose saved flow names a credential. */
export async function savedFlowsUsing({ db }: PrincipalContext, workspaceId: string) {
  const rows = await db
    .select({
      webhookId: webhooks.id,
      webhookName,
      names: sql<string>`(SELECT json_group_array(value ->> '$.settings.credential') FROM json_each(${flows.graph}, '$.nodes'))`,
    })
    .from(flows)
    .innerJoin(webhooks, eq(webhooks.id, flows.webhookId))
    .where(liveIn(workspaceId));
  return (name: string) =>
    rows.filter(({ names }) => JSON.parse(names).includes(name)).map(({ names: _names, ...webhook }) => webhook);
}

/** The Webhook nodes and chains that lead from or to this webhook. */
export async function nodesAndChainsOf(
  { db }: PrincipalContext,
  { id, workspaceId }: { id: string; workspaceId: string },
) {
  const chainTo = sql<string>`${destinations.settings} ->> 'chainTo'`;
  const source = { sourceId: webhooks.id, sourceName: webhookName };
  const graphs = await db
    .select({ ...source, graph: flows.graph })
    .from(flows)
    .innerJoin(webhooks, eq(webhooks.id, flows.webhookId))
    .where(and(liveIn(workspaceId), or(eq(webhooks.id, id), sql`instr(${flows.graph}, ${id})`)));
  const chains = await db
    .select({ ...source, name: sql<string>`${destinations.settings} ->> 'name'`, targetId: chainTo })
    .from(destinations)
    .innerJoin(webhooks, eq(webhooks.id, destinations.webhookId))
    .where(and(liveIn(workspaceId), sql`${chainTo} IS NOT NULL`));
  const all: NodeOrChain[] = [
    ...graphs.flatMap(({ graph, ...from }) =>
      graph.nodes.flatMap((node) =>
        node.type === 'webhook'
          ? { kind: 'node' as const, name: node.name, ...from, targetId: node.settings.webhookId }
          : [],
      ),
    ),
    ...chains.map((chain) => ({ kind: 'chain' as const, ...chain })),
  ];
  return all.filter(({ sourceId, targetId }) => sourceId === id || targetId === id);
}

/** A Webhook node or a chain fails its run when its target is gone. Links and tools are only skipped. */
export async function refuseIfFired(context: PrincipalContext, workspace: WorkspaceRow, id: string) {
  const saved = (await nodesAndChainsOf(context, { id, workspaceId: workspace.id })).filter(
    ({ targetId }) => targetId === id,
  );
  const earlier = (await flowsOfUnfinishedRuns(context, workspace)).filter(({ webhookIds }) => webhookIds.includes(id));
  const callers = new Set([
    ...saved.map(
      ({ kind, name, sourceName }) => `the ${kind === 'node' ? 'node' : 'chain from'} "${name}" of ${sourceName}`,
    ),
    ...earlier.map((flow) => `unfinished runs of ${flow.webhookName}`),
  ]);
  if (callers.size === 0) return;
  throw new Refusal(
    'in_use',
    `It is fired by ${[...callers].join(' and ')}, which would fail without it. Any undelivered events of its own would be lost too. To delete it anyway, add ?force=true.`,
  );
}
