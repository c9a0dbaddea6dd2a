// Row sends, in the D1 database `DB`.
import { sql } from 'drizzle-orm';
import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Actor } from '../api/audit.ts';
import type { SourcePlace } from '../api/data-source.ts';
import type { RowSelection, SendStatus } from '../api/row-send.ts';
import type { Key, ViewSettings } from '../api/view.ts';
import { timeColumns, webhooks, workspaceColumn } from './settings.ts';

export const dataSources = sqliteTable(
  'data_sources',
  {
    id: text('id').primaryKey(),
    workspaceId: workspaceColumn(),
    name: text('name').notNull(),
    place: text('place', { mode: 'json' }).$type<SourcePlace>().notNull(),
    /** The password. */
    sealed: text('sealed').notNull(),
    ...timeColumns(),
  },
  (table) => [index('data_sources_by_workspace').on(table.workspaceId, table.id)],
);

export const views = sqliteTable(
  'views',
  {
    id: text('id').primaryKey(),
    workspaceId: workspaceColumn(),
    dataSourceId: text('data_source_id')
      .notNull()
      .references(() => dataSources.id),
    webhookId: text('webhook_id')
      .notNull()
      .unique()
      .references(() => webhooks.id),
    schema: text('schema_name'),
    table: text('table_name').notNull(),
    settings: text('settings', { mode: 'json' }).$type<ViewSettings>().notNull(),
    revision: integer('revision').notNull().default(1),
    ...timeColumns(),
  },
  (table) => [index('views_by_workspace').on(table.workspaceId, table.id)],
);

/** What is to be read: the view as the person saw it, and their selection. */
export interface SendOrder {
  view: ViewSettings;
  selection: RowSelection;
  /** The time limit for reading starts again with a resend. */
  resentAt?: number;
}

export const rowSends = sqliteTable(
  'row_sends',
  {
    id: text('id').primaryKey(),
    viewId: text('view_id')
      .notNull()
      .references(() => views.id),
    destinationId: text('destination_id').notNull(),
    test: integer('test', { mode: 'boolean' }).notNull(),
    /** Kept until the ledger has the document, and after a failure before that, for a resend. */
    order: text('send_order', { mode: 'json' }).$type<SendOrder>(),
    /** Once there is an event, its delivery knows better; this is what outlasts it. */
    status: text('status').$type<SendStatus>().notNull(),
    reason: text('reason'),
    rowCount: integer('row_count'),
    sizeBytes: integer('size_bytes'),
    missingCount: integer('missing_count').notNull().default(0),
    missingKeys: text('missing_keys', { mode: 'json' }).$type<Key[]>().notNull().default([]),
    /** The document in R2, on its way to the ledger. */
    objectKey: text('object_key'),
    eventSeq: integer('event_seq'),
    createdBy: text('created_by', { mode: 'json' }).$type<Actor>().notNull(),
    ...timeColumns(),
  },
  (table) => [
    index('row_sends_by_view').on(table.viewId, table.id),
    index('row_sends_unfinished')
      .on(table.updatedAt)
      .where(sql`status IN ('queued', 'reading', 'sending')`),
  ],
);

export type DataSourceRow = typeof dataSources.$inferSelect;
export type ViewRow = typeof views.$inferSelect;
export type RowSendRow = typeof rowSends.$inferSelect;
