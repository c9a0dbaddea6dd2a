// The D1 database `DB`. Times are milliseconds. A `sealed` column is encrypted with the master key.
import { sql } from 'drizzle-orm';
import { index, integer, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import { type Actor, ADMIN_ACTOR } from '../api/audit.ts';
import type { BulkRequest, bulkStatuses } from '../api/bulk.ts';
import type { Destination } from '../api/destination.ts';
import type { LeftOutCounts } from '../api/left-out.ts';
import type { LogGap } from '../api/log-gaps.ts';
import type { AccessScope } from '../api/scopes.ts';
import type { MaskedWebhook } from '../api/webhook.ts';
import type { Preset } from '../limits.ts';

export { logMark } from './log.ts';

export const DEFAULT_ORGANIZATION_ID = 'org_default';

export const organizations = sqliteTable('organizations', {
  id: text('id').primaryKey(),
  name: text('name').notNull(),
  preset: text('preset').$type<Preset>().notNull().default('enterprise'),
  createdAt: integer('created_at').notNull(),
});

export const organizationColumn = () =>
  text('organization_id')
    .notNull()
    .references(() => organizations.id);

/** Null means every workspace of the organization. */
export const workspaceIdsColumn = () => text('workspace_ids', { mode: 'json' }).$type<string[]>();

export const workspaces = sqliteTable(
  'workspaces',
  {
    id: text('id').primaryKey(),
    organizationId: organizationColumn(),
    name: text('name').notNull(),
    isDefault: integer('is_default', { mode: 'boolean' }).notNull().default(false),
    eventDays: integer('event_days').notNull().default(30),
    deliveryDays: integer('delivery_days').notNull().default(90),
    /** Events that ended before this went under an earlier, shorter retention. */
    expiredBefore: integer('expired_before').notNull().default(0),
    /** A full log has dropped finished events that arrived before this. */
    logDroppedBefore: integer('log_dropped_before').notNull().default(0),
    alertWebhookId: text('alert_webhook_id'),
    createdAt: integer('created_at').notNull(),
  },
  (table) => [index('workspaces_by_organization').on(table.organizationId)],
);

export const workspaceColumn = () =>
  text('workspace_id')
    .notNull()
    .references(() => workspaces.id);

export const timeColumns = () => ({
  createdAt: integer('created_at').notNull(),
  updatedAt: integer('updated_at').notNull(),
});

/** The conditions of two partial indexes. A query has to repeat one to use its index. */
export const LACKS_SECRET = sql`settings ->> '$.verification.hasSecret' = 0`;
export const IS_PAUSED = sql`settings ->> 'paused' = 1`;

export const webhooks = sqliteTable(
  'webhooks',
  {
    id: text('id').primaryKey(),
    workspaceId: workspaceColumn(),
    ledger: text('ledger').notNull().unique(),
    token: text('token').notNull().unique(),
    previousToken: text('previous_token').unique(),
    previousTokenExpiresAt: integer('previous_token_expires_at'),
    /** Where the API was last reached, for links made outside any request. */
    origin: text('origin').notNull(),
    settings: text('settings', { mode: 'json' }).$type<MaskedWebhook>().notNull(),
    sealed: text('sealed').notNull(),
    /** Counts changes to this row's settings. */
    revision: integer('revision').notNull().default(1),
    /** Counts changes to anything that its ledger holds a copy of. */
    version: integer('version').notNull().default(1),
    /** The ledger may not have this version yet. */
    pending: integer('pending', { mode: 'boolean' }).notNull().default(true),
    /** The number of the log's rebuild that its ledger has yet to finish. 0 is the one that the upgrade from 0.2.0 starts. */
    logRebuild: integer('log_rebuild'),
    /** It carries a view's row sends, and is reached only through that view. */
    ofView: integer('of_view', { mode: 'boolean' }).notNull().default(false),
    /** The row stays until the ledger has its tombstone. */
    deleted: integer('deleted', { mode: 'boolean' }).notNull().default(false),
    ...timeColumns(),
  },
  (table) => [
    index('webhooks_by_workspace').on(table.workspaceId, table.id),
    index('webhooks_pending')
      .on(table.id)
      .where(sql`pending = 1`),
    index('webhooks_rebuilding')
      .on(table.workspaceId)
      .where(sql`log_rebuild IS NOT NULL`),
    index('webhooks_without_secret').on(table.workspaceId).where(LACKS_SECRET),
  ],
);

export const destinations = sqliteTable(
  'destinations',
  {
    id: text('id').primaryKey(),
    webhookId: text('webhook_id')
      .notNull()
      .references(() => webhooks.id),
    settings: text('settings', { mode: 'json' }).$type<Destination>().notNull(),
    sealed: text('sealed').notNull(),
    previousSecretExpiresAt: integer('previous_secret_expires_at'),
    revision: integer('revision').notNull().default(1),
    ...timeColumns(),
  },
  (table) => [
    index('destinations_by_webhook').on(table.webhookId, table.id),
    index('destinations_paused')
      .on(sql`(settings ->> 'paused')`)
      .where(IS_PAUSED),
  ],
);

export const signingSecrets = sqliteTable(
  'signing_secrets',
  {
    id: text('id').primaryKey(),
    workspaceId: workspaceColumn(),
    name: text('name').notNull(),
    sealed: text('sealed').notNull(),
    ...timeColumns(),
  },
  (table) => [uniqueIndex('signing_secrets_by_name').on(table.workspaceId, table.name)],
);

export const apiKeys = sqliteTable(
  'api_keys',
  {
    id: text('id').primaryKey(),
    organizationId: organizationColumn(),
    name: text('name').notNull(),
    hash: text('hash').notNull().unique(),
    hint: text('hint').notNull(),
    scopes: text('scopes', { mode: 'json' }).$type<AccessScope[]>().notNull(),
    workspaceIds: workspaceIdsColumn(),
    createdBy: text('created_by', { mode: 'json' }).$type<Actor>().notNull().default(ADMIN_ACTOR),
    /** Who answers for it. The keys that it makes inherit this, so that they all go with that member. */
    userId: text('user_id'),
    expiresAt: integer('expires_at'),
    lastUsedAt: integer('last_used_at'),
    revokedAt: integer('revoked_at'),
    createdAt: integer('created_at').notNull(),
  },
  (table) => [index('api_keys_by_organization').on(table.organizationId, table.id)],
);

export const bulkJobs = sqliteTable(
  'bulk_jobs',
  {
    id: text('id').primaryKey(),
    workspaceId: workspaceColumn(),
    request: text('request', { mode: 'json' }).$type<BulkRequest>().notNull(),
    status: text('status').$type<(typeof bulkStatuses)[number]>().notNull(),
    /** The last event or delivery that is done. */
    cursor: text('cursor').notNull().default(''),
    total: integer('total').notNull(),
    applied: integer('applied').notNull().default(0),
    passedOver: integer('passed_over').notNull().default(0),
    leftOut: text('left_out', { mode: 'json' }).$type<LeftOutCounts>().notNull().default({}),
    gaps: text('gaps', { mode: 'json' }).$type<LogGap[]>().notNull().default([]),
    ...timeColumns(),
  },
  (table) => [
    index('bulk_jobs_by_workspace').on(table.workspaceId, table.id),
    index('bulk_jobs_running')
      .on(table.updatedAt)
      .where(sql`status = 'running'`),
  ],
);

/** How far cron has come in each of its rounds. */
export const rounds = sqliteTable('rounds', {
  name: text('name').primaryKey(),
  cursor: text('cursor'),
  startedAt: integer('started_at').notNull(),
});

export type WorkspaceRow = typeof workspaces.$inferSelect;
export type ApiKeyRow = typeof apiKeys.$inferSelect;
export type WebhookRow = typeof webhooks.$inferSelect;
export type DestinationRow = typeof destinations.$inferSelect;
