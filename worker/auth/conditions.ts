// D1 has no interactive transactions. What was checked before a change is therefore checked again inside its batch.
import { and, eq, exists, isNull, type SQL, sql } from 'drizzle-orm';
import type { SQLiteColumn, SQLiteTable } from 'drizzle-orm/sqlite-core';
import { messageOf, Refusal } from '../../core/errors.ts';
import { members } from '../../core/tables/accounts.ts';
import { apiKeys } from '../../core/tables/settings.ts';
import { commit, type Statement } from '../settings/publish.ts';
import type { RequestContext } from './context.ts';
import type { Standing } from './identity.ts';
import type { Principal } from './principal.ts';

export type Condition = [mustHold: SQL, otherwise: Refusal];

export interface Change {
  conditions?: Condition[];
  statements: Statement[];
  /** The webhooks whose ledgers must learn of it. */
  touched?: SQL | undefined;
}

export const anyRow = (table: SQLiteTable, ...where: (SQL | undefined)[]) =>
  exists(sql`(SELECT 1 FROM ${table} WHERE ${and(...where)})`);

/** A limit on a count of rows, which requests made at once cannot pass together. */
export const fewerThan = (limit: number, table: SQLiteTable, where: SQL | undefined, refusal: string): Condition => [
  sql`(SELECT count(*) FROM ${table} WHERE ${where}) < ${limit}`,
  new Refusal('conflict', refusal),
];

/** Commits the statements if every condition holds, and otherwise none of them. */
export async function commitProvided({ env, db }: RequestContext, { conditions = [], statements, touched }: Change) {
  // A bad JSON path is an error that plain SQL can raise at will, and its message quotes the path.
  const checks = conditions.map(([condition], index) =>
    db
      .select({ one: sql`1` })
      .from(sql`(SELECT 1)`)
      .where(sql`json_extract('{}', iif(${condition}, '$', ${`unmet_${index}`}))`),
  );
  await commit(env, [...checks, ...statements], touched).catch((error: unknown) => {
    const [, index] = /unmet_(\d+)/.exec(messageOf(error)) ?? [];
    throw conditions[Number(index)]?.[1] ?? error;
  });
}

const holdsList = (column: SQLiteColumn, list: readonly string[] | null) =>
  sql`${column} IS ${list && JSON.stringify(list)}`;

export const isStillMember = (userId: string, { organizationId, role, workspaceIds }: Omit<Standing, 'scopes'>) =>
  anyRow(
    members,
    eq(members.userId, userId),
    eq(members.organizationId, organizationId),
    sql`${members.role} = ${role}`,
    holdsList(members.workspaceIds, workspaceIds),
  );

/** Keeps a request that was under way during a removal or a demotion from handing out what its asker no longer has. */
export function askerUnchanged(principal: Principal): Condition {
  const { kind, actor, scopes, workspaceIds } = principal;
  const key = [eq(apiKeys.id, actor.id), isNull(apiKeys.revokedAt), holdsList(apiKeys.scopes, scopes)];
  const conditions = {
    admin: sql`true`,
    user: isStillMember(actor.id, principal),
    key: anyRow(apiKeys, ...key, holdsList(apiKeys.workspaceIds, workspaceIds)),
  };
  return [conditions[kind], new Refusal('forbidden', 'Your access changed while this request was under way.')];
}
