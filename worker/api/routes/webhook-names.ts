import { and, desc, eq, inArray, sql } from 'drizzle-orm';
import { z } from 'zod';
import { type WebhookName, webhookNameSchema, webhookNamesQuery } from '../../../core/api/webhook.ts';
import { destinations, webhooks } from '../../../core/tables/settings.ts';
import { isInReach } from '../../auth/reach.ts';
import { listOf } from '../../database.ts';
import { findWorkspace } from '../find.ts';
import { operation } from '../operation.ts';

const NO_LIMIT = -1;

const ownersOf = (ids: string[]) => sql`(SELECT value FROM ${listOf(ids)}
  UNION SELECT webhook_id FROM ${destinations} WHERE id IN ${listOf(ids)})`;

const list = operation({
  route: 'GET /webhook-names',
  summary: 'List the names of webhooks and their destinations',
  description: 'Unlike `GET /webhooks` it asks no ledger, so it is quick with any number of them.',
  scope: 'webhooks:read',
  query: webhookNamesQuery,
  response: z.object({ data: z.array(webhookNameSchema) }),
  async handle(context) {
    const { workspaceId, id: ids, limit = NO_LIMIT } = context.query;
    const inWorkspace =
      ids && !workspaceId
        ? isInReach(context, webhooks.workspaceId)
        : eq(webhooks.workspaceId, (await findWorkspace(context, workspaceId)).id);
    const rows = await context.db
      .select({
        id: webhooks.id,
        name: sql<string>`settings ->> 'name'`,
        token: webhooks.token,
        ofView: webhooks.ofView,
        destinations: sql<string>`(SELECT json_group_array(json_object('id', own.id, 'name', own.settings ->> 'name',
          'enabled', own.settings -> 'enabled', 'paused', own.settings -> 'paused'))
          FROM ${destinations} AS own WHERE own.webhook_id = webhooks.id)`,
      })
      .from(webhooks)
      .where(and(inWorkspace, ids && inArray(webhooks.id, ownersOf(ids)), eq(webhooks.deleted, false)))
      .orderBy(desc(webhooks.id))
      .limit(limit);
    return {
      data: rows.map((row) => ({ ...row, destinations: JSON.parse(row.destinations) as WebhookName['destinations'] })),
    };
  },
});

export const webhookNameOperations = [list];
