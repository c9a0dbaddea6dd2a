import { and, eq, inArray, or, sql } from 'drizzle-orm';
import { z } from 'zod';
import { pageQuery, workspaceField } from '../../../core/api/common.ts';
import { incompleteBy, logPageOf } from '../../../core/api/log-gaps.ts';
import {
  newWebhookSchema,
  patchWebhook,
  rotateUrlSchema,
  webhookSchema,
  webhookViewSchema,
} from '../../../core/api/webhook.ts';
import { newId } from '../../../core/ids.ts';
import { flowLinks } from '../../../core/tables/flows.ts';
import {
  destinations,
  IS_PAUSED,
  LACKS_SECRET,
  webhooks,
  type WorkspaceRow,
  workspaces,
} from '../../../core/tables/settings.ts';
import { SECOND_MS } from '../../../core/units.ts';
import { listOf } from '../../database.ts';
import { newAddress, newWebhookToken } from '../../ingress/tokens.ts';
import { troubledWebhookIds } from '../../log/events.ts';
import { logGaps } from '../../log/gaps.ts';
import { openWebhook } from '../../settings/open.ts';
import { commit, deletePartsOf } from '../../settings/publish.ts';
import { sealWebhook } from '../../settings/stored.ts';
import { findWebhook, findWorkspace, present } from '../find.ts';
import { chainProblems, syncProblems } from '../flow-checks.ts';
import { refuseIfFired } from '../flow-users.ts';
import { newestFirst } from '../newest-first.ts';
import { type Asking, operation } from '../operation.ts';
import { checkRevision, withoutLostUpdate } from '../revisions.ts';
import {
  addressProblems,
  forceQuery,
  referenceProblems,
  refuseIfAny,
  refuseIfUndelivered,
} from '../settings-checks.ts';
import { viewWebhook, viewWebhooks } from '../webhook-views.ts';
import { newDestinationRow } from './destinations.ts';

const create = operation({
  route: 'POST /webhooks',
  summary: 'Create a webhook',
  description: "The reply holds each destination's `signingSecret`, this once.",
  scope: 'webhooks:write',
  body: newWebhookSchema,
  response: webhookViewSchema,
  status: 201,
  async handle(asking) {
    const { env, db, origin, now } = asking;
    const { workspaceId, destinations: wanted, ...webhook } = asking.body;
    const workspace = await findWorkspace(asking, workspaceId);
    const problems = [
      ...(await referenceProblems(asking, workspace, webhook)),
      ...(await syncProblems(asking, webhook.responseMode)),
    ];
    for (const [index, each] of wanted.entries()) {
      const prefix = `destinations[${index}].`;
      problems.push(...(await addressProblems(asking, each, undefined, prefix)));
      problems.push(...(await chainProblems(asking, { workspaceId: workspace.id }, each, undefined, prefix)));
    }
    refuseIfAny(problems);

    const id = newId('wh', now);
    const made = await Promise.all(wanted.map((each) => newDestinationRow(asking, id, each)));
    const address = await newAddress(env, origin);
    const values = {
      id,
      workspaceId: workspace.id,
      ...address,
      ...(await sealWebhook(env, webhook)),
      createdAt: now,
      updatedAt: now,
    };
    const inserts = made.map(({ row }) => db.insert(destinations).values(row));
    const [[row]] = await commit(
      env,
      [db.insert(webhooks).values(values).returning(), ...inserts],
      eq(webhooks.id, id),
    );

    const view = await viewWebhook(asking, present(row, 'webhook'));
    for (const each of view.destinations)
      each.signingSecret = made.find(({ row }) => row.id === each.id)?.signingSecret;
    return view;
  },
});

/** Each part comes from an index, so that this takes no longer with more webhooks. */
async function isTroubled({ env }: Asking, workspace: WorkspaceRow) {
  const ids = sql`(SELECT value FROM ${listOf(await troubledWebhookIds(env, workspace))}
    UNION SELECT id FROM ${webhooks} INDEXED BY webhooks_without_secret
      WHERE workspace_id = ${workspace.id} AND ${LACKS_SECRET}
    UNION SELECT webhook_id FROM ${destinations} WHERE ${IS_PAUSED})`;
  return inArray(webhooks.id, ids);
}

const list = operation({
  route: 'GET /webhooks',
  summary: 'List webhooks',
  scope: 'webhooks:read',
  query: pageQuery.extend({
    ...workspaceField,
    troubled: z
      .stringbool()
      .optional()
      .describe('True: only those with pending or failed work, kept calls, a paused destination or a missing secret.'),
  }),
  response: logPageOf(webhookViewSchema),
  async handle(asking) {
    const workspace = await findWorkspace(asking, asking.query.workspaceId);
    const gaps = asking.query.troubled ? await logGaps(asking.env, [workspace], { status: ['pending', 'failed'] }) : [];
    const troubled = asking.query.troubled ? await isTroubled(asking, workspace) : undefined;
    const live = and(eq(webhooks.workspaceId, workspace.id), eq(webhooks.deleted, false), eq(webhooks.ofView, false));
    const page = await newestFirst(asking, webhooks, and(live, troubled));
    return { ...page, data: await viewWebhooks(asking, page.data), ...incompleteBy(gaps) };
  },
});

const read = operation({
  route: 'GET /webhooks/{id}',
  summary: 'Read a webhook',
  scope: 'webhooks:read',
  response: webhookViewSchema,
  handle: async (asking) => viewWebhook(asking, (await findWebhook(asking, asking.id)).webhook),
});

const update = operation({
  route: 'PATCH /webhooks/{id}',
  summary: 'Change a webhook',
  scope: 'webhooks:write',
  patches: webhookSchema,
  response: webhookViewSchema,
  async handle(asking) {
    const { env, db, id, origin, now } = asking;
    if ('destinations' in asking.body)
      refuseIfAny([{ path: 'destinations', message: 'change only by their own routes' }]);
    const row = await withoutLostUpdate(async () => {
      const { webhook, workspace } = await findWebhook(asking, id);
      const { revision } = webhook;
      checkRevision(asking, revision);
      const next = patchWebhook(await openWebhook(env, webhook.settings, webhook.sealed), asking.body);
      refuseIfAny([
        ...(await referenceProblems(asking, workspace, next)),
        ...(await syncProblems(asking, next.responseMode, id)),
      ]);
      const changes = { ...(await sealWebhook(env, next)), origin, revision: revision + 1, updatedAt: now };
      const unchanged = and(eq(webhooks.id, id), eq(webhooks.revision, revision));
      const [[saved]] = await commit(
        env,
        [db.update(webhooks).set(changes).where(unchanged).returning()],
        eq(webhooks.id, id),
      );
      return saved;
    });
    return viewWebhook(asking, row);
  },
});

const rotate = operation({
  route: 'POST /webhooks/{id}/rotate',
  summary: "Replace a webhook's URL",
  description: 'The old URL answers 404 at once, or after `graceSeconds`.',
  scope: 'webhooks:write',
  body: rotateUrlSchema,
  response: webhookViewSchema,
  async handle(asking) {
    const { env, db, id, now, body } = asking;
    const { webhook } = await findWebhook(asking, id);
    const grace = body.graceSeconds > 0;
    const changes = {
      token: await newWebhookToken(env, webhook.ledger),
      previousToken: grace ? webhooks.token : null,
      previousTokenExpiresAt: grace ? now + body.graceSeconds * SECOND_MS : null,
      updatedAt: now,
    };
    const it = eq(webhooks.id, id);
    const [[row]] = await commit(env, [db.update(webhooks).set(changes).where(it).returning()], it);
    return viewWebhook(asking, present(row, 'webhook'));
  },
});

const remove = operation({
  route: 'DELETE /webhooks/{id}',
  summary: 'Delete a webhook with its history',
  description: 'It takes `force` if it has undelivered events, or if a Webhook node or a chain fires it.',
  scope: 'webhooks:write',
  query: forceQuery,
  async handle(asking) {
    const { env, db, id, query } = asking;
    const { webhook, workspace } = await findWebhook(asking, id);
    if (!query.force) {
      await refuseIfFired(asking, workspace, id);
      await refuseIfUndelivered(asking, webhook.ledger);
    }
    const itsAlerters = workspace.alertWebhookId === id ? eq(webhooks.workspaceId, workspace.id) : undefined;
    const linking = await db.select({ id: flowLinks.sourceId }).from(flowLinks).where(eq(flowLinks.targetId, id));
    await commit(
      env,
      [
        ...deletePartsOf(env, [id]),
        db.update(webhooks).set({ deleted: true }).where(eq(webhooks.id, id)),
        db
          .update(workspaces)
          .set({ alertWebhookId: null })
          .where(and(eq(workspaces.id, workspace.id), eq(workspaces.alertWebhookId, id))),
      ],
      or(inArray(webhooks.id, listOf([id, ...linking.map((source) => source.id)])), itsAlerters),
    );
  },
});

export const webhookOperations = [create, list, read, update, rotate, remove];
