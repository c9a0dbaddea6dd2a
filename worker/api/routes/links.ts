import { and, eq, inArray, ne, notInArray, or, sql } from 'drizzle-orm';
import { z } from 'zod';
import {
  candidatesQuery,
  linkEndSchema,
  linkSchema,
  linksOfWebhookSchema,
  linkViewSchema,
  newLinkSchema,
} from '../../../core/api/link.ts';
import { validate } from '../../../core/api/validate.ts';
import { notFound, Refusal } from '../../../core/errors.ts';
import { newId } from '../../../core/ids.ts';
import { linkLimits } from '../../../core/limits.ts';
import { flowLinks } from '../../../core/tables/flows.ts';
import { webhooks } from '../../../core/tables/settings.ts';
import { commitProvided, fewerThan } from '../../auth/conditions.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { reaches } from '../../auth/principal.ts';
import { workspacesInReach } from '../../auth/reach.ts';
import { commit } from '../../settings/publish.ts';
import { findWebhook, present } from '../find.ts';
import { savedFlow } from '../flow-checks.ts';
import { nodesAndChainsOf } from '../flow-users.ts';
import { endsWhere, type LinkRow, toolsAround, viewEnd, viewLinks } from '../link-views.ts';
import { operation } from '../operation.ts';
import { refuseIfAny } from '../settings-checks.ts';

const viewLink = async (context: PrincipalContext, row: LinkRow | undefined) =>
  present((await viewLinks(context, [present(row, 'link')]))[0], 'link');

/** Either end gives access to a link. */
export async function findLink(context: PrincipalContext) {
  const link = present((await context.db.select().from(flowLinks).where(eq(flowLinks.id, context.id)))[0], 'link');
  const ends = await endsWhere(context, inArray(webhooks.id, [link.sourceId, link.targetId]));
  const reached = ends.filter(({ workspace }) => reaches(context.principal, workspace));
  if (reached.length === 0) throw notFound('link');
  return { link, reachesBoth: reached.length === 2 };
}

export function changedLink({ link, reachesBoth }: Awaited<ReturnType<typeof findLink>>, changes: object) {
  const { mode, timeoutSeconds, enabled } = link;
  const next = validate(linkSchema, { mode, timeoutSeconds, enabled, ...changes });
  // Or else one end could start the flow of data again that the other has stopped.
  if (next.enabled && !enabled && !reachesBoth)
    throw new Refusal('forbidden', 'Switching a link on takes access to both of its ends.');
  return next;
}

/** `ids` are by the fields that hold them. */
export async function refuseUnknownEnds(context: PrincipalContext, ids: Record<string, string>) {
  const ends = await endsWhere(
    context,
    and(inArray(webhooks.id, Object.values(ids)), workspacesInReach(context.principal)),
  );
  const unknown = Object.keys(ids).filter((path) => !ends.some(({ webhook }) => webhook.id === ids[path]));
  refuseIfAny(unknown.map((path) => ({ path, message: 'is not the id of one of your webhooks' })));
}

const create = operation({
  route: 'POST /links',
  summary: 'Link two webhooks',
  description: 'It fires once both have `internalCalls` on. A link from an AI node needs that only of the target.',
  scope: 'webhooks:write',
  body: newLinkSchema,
  response: linkViewSchema,
  status: 201,
  async handle(context) {
    const { db, body, now } = context;
    const { sourceId, sourceNodeId, targetId } = body;
    await refuseUnknownEnds(context, { sourceId, targetId });
    if (sourceId === targetId) refuseIfAny([{ path: 'targetId', message: 'must be another webhook than the source' }]);
    if (
      sourceNodeId !== null &&
      !(await savedFlow(context, sourceId))?.graph.nodes.some(({ id, type }) => id === sourceNodeId && type === 'ai')
    ) {
      refuseIfAny([{ path: 'sourceNodeId', message: "is not an AI node of the source's saved flow" }]);
    }

    const values = { ...body, id: newId('lnk', now), sourceNodeId: sourceNodeId ?? '', createdAt: now };
    const most = linkLimits.linksPerWebhook;
    const outgoing = eq(flowLinks.sourceId, sourceId);
    await commitProvided(context, {
      conditions: [fewerThan(most, flowLinks, outgoing, `A webhook has at most ${most} outgoing links.`)],
      statements: [db.insert(flowLinks).values(values).onConflictDoNothing()],
      touched: eq(webhooks.id, sourceId),
    });
    const [row] = await db.select().from(flowLinks).where(eq(flowLinks.id, values.id));
    if (!row) throw new Refusal('conflict', 'These two are already linked in this direction.');
    return viewLink(context, row);
  },
});

const list = operation({
  route: 'GET /webhooks/{id}/links',
  summary: "List a webhook's outgoing and incoming links",
  scope: 'webhooks:read',
  response: linksOfWebhookSchema,
  async handle(context) {
    const { db, id } = context;
    const { webhook } = await findWebhook(context, id);
    const rows = await db
      .select()
      .from(flowLinks)
      .where(or(eq(flowLinks.sourceId, id), eq(flowLinks.targetId, id)))
      .orderBy(flowLinks.id);
    const links = await viewLinks(context, [...rows, ...(await toolsAround(context, id))]);
    const outgoing = links.filter(({ source }) => source.webhookId === id);
    const incoming = links.filter(({ target }) => target.webhookId === id);
    const needingConsent = [...outgoing.filter(({ sourceNodeId }) => sourceNodeId === null), ...incoming].filter(
      ({ enabled }) => enabled,
    );
    const waitingCount = webhook.settings.internalCalls ? 0 : needingConsent.length;
    return { outgoing, incoming, nodesAndChains: await nodesAndChainsOf(context, webhook), waitingCount };
  },
});

const candidates = operation({
  route: 'GET /webhooks/{id}/link-candidates',
  summary: 'List the webhooks that this one can be linked with',
  description: 'Those within your reach that have `internalCalls` on and are not linked yet, other workspaces first.',
  scope: 'webhooks:read',
  query: candidatesQuery,
  response: z.object({ data: z.array(linkEndSchema) }),
  async handle(context) {
    const { db, id, query, principal } = context;
    const { workspace } = await findWebhook(context, id);
    const [own, other] =
      query.direction === 'outgoing'
        ? [flowLinks.sourceId, flowLinks.targetId]
        : [flowLinks.targetId, flowLinks.sourceId];
    const linked = db
      .select({ id: other })
      .from(flowLinks)
      .where(and(eq(own, id), eq(flowLinks.sourceNodeId, query.sourceNodeId ?? '')));
    const open = and(
      ne(webhooks.id, id),
      notInArray(webhooks.id, linked),
      sql`${webhooks.settings} ->> 'internalCalls'`,
    );
    const ends = (await endsWhere(context, and(open, workspacesInReach(principal)))).map((end) =>
      viewEnd(context, end),
    );
    const place = (end: (typeof ends)[number]) =>
      `${Number(end.workspaceId === workspace.id)} ${end.workspaceName} ${end.name}`;
    return { data: ends.toSorted((a, b) => place(a).localeCompare(place(b))) };
  },
});

const read = operation({
  route: 'GET /links/{id}',
  summary: 'Read a link',
  scope: 'webhooks:read',
  response: linkViewSchema,
  handle: async (context) => viewLink(context, (await findLink(context)).link),
});

const update = operation({
  route: 'PATCH /links/{id}',
  summary: 'Change a link',
  scope: 'webhooks:write',
  patches: linkSchema,
  response: linkViewSchema,
  async handle(context) {
    const { env, db, id, body } = context;
    const found = await findLink(context);
    const change = db.update(flowLinks).set(changedLink(found, body)).where(eq(flowLinks.id, id)).returning();
    const [[row]] = await commit(env, [change], eq(webhooks.id, found.link.sourceId));
    return viewLink(context, row);
  },
});

const remove = operation({
  route: 'DELETE /links/{id}',
  summary: 'Remove a link',
  scope: 'webhooks:write',
  async handle(context) {
    const { link } = await findLink(context);
    await commit(
      context.env,
      [context.db.delete(flowLinks).where(eq(flowLinks.id, link.id))],
      eq(webhooks.id, link.sourceId),
    );
  },
});

export const linkOperations = [create, list, candidates, read, update, remove];
