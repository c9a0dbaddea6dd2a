import { and, eq, inArray, sql } from 'drizzle-orm';
import { z } from 'zod';
import { pageQuery, workspaceField } from '../../../core/api/common.ts';
import { incompleteBy, logPageOf } from '../../../core/api/log-gaps.ts';
import { newWebhookSchema, rotateUrlSchema, webhookSchema, webhookViewSchema } from '../../../core/api/webhook.ts';
import { destinations, IS_PAUSED, LACKS_SECRET, webhooks, type WorkspaceRow } from '../../../core/tables/settings.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { listOf } from '../../database.ts';
import { troubledWebhookIds } from '../../log/events.ts';
import { logGaps } from '../../log/gaps.ts';
import { findWebhook, findWorkspace } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';
import { createWebhook, deleteWebhook, rotateUrl, updateWebhook } from '../services/webhooks.ts';
import { forceQuery } from '../settings-checks.ts';
import { viewWebhook, viewWebhooks } from '../webhook-views.ts';

const create = operation({
  route: 'POST /webhooks',
  summary: 'Create a webhook',
  description: "The reply holds each destination's `signingSecret`, this once.",
  scope: 'webhooks:write',
  body: newWebhookSchema,
  response: webhookViewSchema,
  status: 201,
  handle: (context) => createWebhook(context, context.body),
});

/** Each part comes from an index, so that this takes no longer with more webhooks. */
async function isTroubled({ env }: PrincipalContext, workspace: WorkspaceRow) {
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
  async handle(context) {
    const workspace = await findWorkspace(context, context.query.workspaceId);
    const gaps = context.query.troubled
      ? await logGaps(context.env, [workspace], { status: ['pending', 'failed'] })
      : [];
    const troubled = context.query.troubled ? await isTroubled(context, workspace) : undefined;
    const live = and(eq(webhooks.workspaceId, workspace.id), eq(webhooks.deleted, false), eq(webhooks.ofView, false));
    const page = await newestFirst(context, webhooks, and(live, troubled));
    return { ...page, data: await viewWebhooks(context, page.data), ...incompleteBy(gaps) };
  },
});

const read = operation({
  route: 'GET /webhooks/{id}',
  summary: 'Read a webhook',
  scope: 'webhooks:read',
  response: webhookViewSchema,
  handle: async (context) => viewWebhook(context, (await findWebhook(context, context.id)).webhook),
});

const update = operation({
  route: 'PATCH /webhooks/{id}',
  summary: 'Change a webhook',
  scope: 'webhooks:write',
  patches: webhookSchema,
  response: webhookViewSchema,
  handle: (context) => updateWebhook(context, context.id, context.body),
});

const rotate = operation({
  route: 'POST /webhooks/{id}/rotate',
  summary: "Replace a webhook's URL",
  description: 'The old URL answers 404 at once, or after `graceSeconds`.',
  scope: 'webhooks:write',
  body: rotateUrlSchema,
  response: webhookViewSchema,
  handle: (context) => rotateUrl(context, context.id, context.body),
});

const remove = operation({
  route: 'DELETE /webhooks/{id}',
  summary: 'Delete a webhook with its history',
  description: 'It takes `force` if it has undelivered events, or if a Webhook node or a chain fires it.',
  scope: 'webhooks:write',
  query: forceQuery,
  handle: (context) => deleteWebhook(context, context.id, context.query),
});

export const webhookOperations = [create, list, read, update, rotate, remove];
