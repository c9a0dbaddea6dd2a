// Limits to some workspaces: as conditions on rows, and as checks on what is handed out.
import { and, desc, eq, inArray, type SQL, sql } from 'drizzle-orm';
import type { SQLiteColumn } from 'drizzle-orm/sqlite-core';
import { coversWorkspaces, grants, type Reach } from '../../core/api/scopes.ts';
import { unknownIds } from '../../core/api/validate.ts';
import { invalidInput, Refusal } from '../../core/errors.ts';
import { webhooks, workspaces } from '../../core/tables/settings.ts';
import { listOf } from '../database.ts';
import type { PrincipalContext } from './context.ts';
import type { Standing } from './identity.ts';

export const workspacesInReach = ({ organizationId, workspaceIds }: Standing) =>
  and(
    eq(workspaces.organizationId, organizationId),
    workspaceIds ? inArray(workspaces.id, listOf(workspaceIds)) : undefined,
  );

export async function firstWorkspace({ db, principal }: PrincipalContext, where?: SQL) {
  const query = db
    .select()
    .from(workspaces)
    .where(and(workspacesInReach(principal), where));
  return (await query.orderBy(desc(workspaces.isDefault), workspaces.id).limit(1))[0];
}

/** The organization's default workspace, or for someone without it, their oldest. */
export const defaultWorkspace = (context: PrincipalContext) => firstWorkspace(context);

export const isInReach = ({ db, principal }: PrincipalContext, workspaceId: SQLiteColumn) =>
  inArray(workspaceId, db.select({ id: workspaces.id }).from(workspaces).where(workspacesInReach(principal)));

/** The items of a JSON list that meet a condition on `value`. */
export const itemsOf = (list: SQLiteColumn, condition: SQL) =>
  sql`(SELECT json_group_array(value) FROM json_each(${list}) WHERE ${condition})`;

/** Rows that are limited to workspaces within the asker's own. An empty list was of workspaces that are gone. */
export const limitedWithin = (list: SQLiteColumn, { workspaceIds }: Reach) =>
  workspaceIds
    ? sql`${list} != '[]' AND ${itemsOf(list, sql`value NOT IN ${listOf(workspaceIds)}`)} = '[]'`
    : undefined;

/** Rows that have at least one workspace in common with the asker. */
export const sharingWorkspace = (list: SQLiteColumn, { workspaceIds }: Reach) =>
  workspaceIds ? sql`(${list} IS NULL OR ${itemsOf(list, sql`value IN ${listOf(workspaceIds)}`)} != '[]')` : undefined;

/** `deed` is as in "make a key". */
export function refuseStronger(held: Reach, wanted: Reach, deed: string) {
  const beyond = wanted.scopes.filter((scope) => !grants(held.scopes, scope));
  if (beyond.length > 0) {
    throw new Refusal('forbidden', `You cannot ${deed} with scopes that you lack: ${beyond.join(', ')}.`);
  }
  if (!coversWorkspaces(held, wanted.workspaceIds)) {
    throw new Refusal('forbidden', `You cannot ${deed} with workspaces beyond your own.`);
  }
}

export async function refuseUnknownWorkspaces(
  { db, principal }: PrincipalContext,
  ids: readonly string[] | null | undefined,
) {
  if (!ids) return;
  const named = and(workspacesInReach(principal), inArray(workspaces.id, listOf(ids)));
  const known = await db.select({ id: workspaces.id }).from(workspaces).where(named);
  const problems = unknownIds('workspaceIds', ids, known, 'is not the id of one of your workspaces');
  if (problems.length > 0) throw invalidInput(problems);
}

/** The ledgers that hold a copy of the organization's keys. */
export function webhooksRequiringKeys({ db, principal }: PrincipalContext) {
  const inOrganization = eq(workspaces.organizationId, principal.organizationId);
  const workspaceIds = db.select({ id: workspaces.id }).from(workspaces).where(inOrganization);
  return and(inArray(webhooks.workspaceId, workspaceIds), sql`${webhooks.settings} ->> 'requireApiKey'`);
}
