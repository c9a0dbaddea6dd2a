// The part of the D1 database `DB` that is about people. A `hash` is the SHA-256 of a random token.
import { index, integer, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';
import type { LinkKind } from '../api/account.ts';
import type { Actor, AuditEntryView } from '../api/audit.ts';
import type { Role } from '../api/scopes.ts';
import { organizationColumn, workspaceIdsColumn } from './settings.ts';

/** A user is a member of at least one organization, and goes with the last membership. */
export const users = sqliteTable('users', {
  id: text('id').primaryKey(),
  email: text('email').notNull().unique(),
  name: text('name').notNull(),
  passwordHash: text('password_hash').notNull(),
  createdAt: integer('created_at').notNull(),
});

const userColumn = () => text('user_id').references(() => users.id);

export const members = sqliteTable(
  'members',
  {
    id: text('id').primaryKey(),
    organizationId: organizationColumn(),
    userId: userColumn().notNull(),
    role: text('role').$type<Role>().notNull(),
    workspaceIds: workspaceIdsColumn(),
    createdAt: integer('created_at').notNull(),
  },
  (table) => [
    uniqueIndex('members_by_user').on(table.userId, table.organizationId),
    index('members_by_organization').on(table.organizationId, table.id),
  ],
);

export const sessions = sqliteTable(
  'sessions',
  {
    hash: text('hash').primaryKey(),
    userId: userColumn().notNull(),
    expiresAt: integer('expires_at').notNull(),
  },
  (table) => [index('sessions_by_user').on(table.userId), index('sessions_by_expiry').on(table.expiresAt)],
);

/** Owners' links, invitations and reset links. Using one deletes it. */
export const links = sqliteTable(
  'links',
  {
    id: text('id').primaryKey(),
    kind: text('kind').$type<LinkKind>().notNull(),
    hash: text('hash').notNull().unique(),
    organizationId: organizationColumn(),
    /** Empty for an owner's link, which is for whoever holds it. */
    email: text('email').notNull(),
    /** With `workspaceIds`: what it grants, or for a reset link what the account held. */
    role: text('role').$type<Role>().notNull(),
    workspaceIds: workspaceIdsColumn(),
    createdBy: text('created_by', { mode: 'json' }).$type<Actor>().notNull(),
    /** Its maker, or the user who answers for the key that made it. */
    makerUserId: text('maker_user_id'),
    makerKeyHash: text('maker_key_hash'),
    expiresAt: integer('expires_at').notNull(),
    createdAt: integer('created_at').notNull(),
  },
  (table) => [
    index('links_by_organization').on(table.organizationId, table.id),
    index('links_by_expiry').on(table.expiresAt),
  ],
);

/** Counts tries at a password, per email, address or browser. */
export const passwordTries = sqliteTable(
  'password_tries',
  {
    source: text('source').primaryKey(),
    count: integer('count').notNull(),
    expiresAt: integer('expires_at').notNull(),
  },
  (table) => [index('password_tries_by_expiry').on(table.expiresAt)],
);

/** Requests that were sent with an Idempotency-Key. The `hash` is of the caller and the key. */
export const idempotencyKeys = sqliteTable(
  'idempotency_keys',
  {
    hash: text('hash').primaryKey(),
    requestId: text('request_id').notNull(),
    sealed: text('sealed').notNull(),
    expiresAt: integer('expires_at').notNull(),
    /** The event whose data the reply may hold. */
    eventId: text('event_id'),
  },
  (table) => [
    index('idempotency_keys_by_expiry').on(table.expiresAt),
    index('idempotency_keys_by_event').on(table.eventId),
  ],
);

/** Names are copied in, since an entry outlives what it is about. */
export const auditEntries = sqliteTable(
  'audit_entries',
  {
    id: text('id').primaryKey(),
    organizationId: organizationColumn(),
    workspaceId: text('workspace_id'),
    actor: text('actor', { mode: 'json' }).$type<Actor>().notNull(),
    action: text('action').notNull(),
    target: text('target', { mode: 'json' }).$type<AuditEntryView['target']>(),
    fields: text('fields', { mode: 'json' }).$type<string[]>().notNull(),
    detail: text('detail'),
    outcome: text('outcome').$type<AuditEntryView['outcome']>().notNull(),
    requestId: text('request_id').notNull(),
    createdAt: integer('created_at').notNull(),
  },
  (table) => [
    index('audit_entries_by_organization').on(table.organizationId, table.id),
    index('audit_entries_by_age').on(table.createdAt),
  ],
);

export type UserRow = typeof users.$inferSelect;
export type MemberRow = typeof members.$inferSelect;
export type LinkRow = typeof links.$inferSelect;
