import { and, desc, eq, sql } from 'drizzle-orm';
import { z } from 'zod';
import { workspaceField } from '../../../core/api/common.ts';
import { type WebhookName, webhookNameSchema } from '../../../core/api/webhook.ts';
import { destinations, webhooks } from '../../../core/tables/settings.ts';
import { findWorkspace } from '../find.ts';
import { operation } from '../operation.ts';

const list = operation({
  route: 'GET /webhook-names',
  summary: "List the names of all of a workspace's webhooks and destinations",
  description: 'Unlike `GET /webhooks` it asks no ledger, so it is quick with any number of them.',
  scope: 'webhooks:read',
  query: z.strictObject(workspaceField),
  response: z.object({ data: z.array(webhookNameSchema) }),
  async handle(asking) {
    const workspace = await findWorkspace(asking, asking.query.workspaceId);
    const rows = await asking.db
      .select({
        id: webhooks.id,
        name: sql<string>`settings ->> 'name'`,
        token: webhooks.token,
        ofView: webhooks.ofView,
        destinations: sql<string>`(SELECT json_group_array(json_object('id', own.id, 'name', own.settings ->> 'name'))
          FROM ${destinations} AS own WHERE own.webhook_id = webhooks.id)`,
      })
      .from(webhooks)
      .where(and(eq(webhooks.workspaceId, workspace.id), eq(webhooks.deleted, false)))
      .orderBy(desc(webhooks.id));
    return {
      data: rows.map((row) => ({ ...row, destinations: JSON.parse(row.destinations) as WebhookName['destinations'] })),
    };
  },
});

export const webhookNameOperations = [list];
