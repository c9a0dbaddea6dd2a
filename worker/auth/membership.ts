// Changing and ending a membership, with all that hangs on it.
import { and, eq, gt, isNull, ne, not, or, sql } from 'drizzle-orm';
import type { LinkKind } from '../../core/api/account.ts';
import { covers, type Reach, reachOfRole, type Role } from '../../core/api/scopes.ts';
import { invalidInput, Refusal } from '../../core/errors.ts';
import { links, type MemberRow, members, sessions, type UserRow, users } from '../../core/tables/accounts.ts';
import { apiKeys } from '../../core/tables/settings.ts';
import { listOf } from '../database.ts';
import { anyRow, askerUnchanged, commitProvided, type Condition, isStillMember } from './conditions.ts';
import type { PrincipalContext } from './context.ts';
import { viewDeletion } from './deletion.ts';
import { linksFor } from './links.ts';
import { itemsOf, refuseUnknownWorkspaces, webhooksRequiringKeys } from './reach.ts';

type Grant = Pick<MemberRow, 'role' | 'workspaceIds'>;

/** The role with the workspaces that a request names, or else with the `usual` ones. */
export async function grantOf(
  context: PrincipalContext,
  role: Role,
  named: string[] | null | undefined,
  usual: Reach['workspaceIds'],
): Promise<Grant> {
  if (role === 'owner' && named) {
    throw invalidInput([{ path: 'workspaceIds', message: 'must be null, since an owner has every workspace' }]);
  }
  await refuseUnknownWorkspaces(context, named);
  if (role === 'owner') return { role, workspaceIds: null };
  return { role, workspaceIds: named === undefined ? usual && [...usual] : named };
}

const activeKeysOf = ({ organizationId, userId }: MemberRow) =>
  and(eq(apiKeys.organizationId, organizationId), eq(apiKeys.userId, userId), isNull(apiKeys.revokedAt));

const linksMadeBy = ({ organizationId, userId }: MemberRow) =>
  and(eq(links.organizationId, organizationId), eq(links.makerUserId, userId));

function conditionsOf({ principal }: PrincipalContext, member: MemberRow, nextRole?: Role): Condition[] {
  const others = [eq(members.organizationId, member.organizationId), ne(members.id, member.id)];
  const endsOwnership = member.role === 'owner' && nextRole !== 'owner';
  return [
    askerUnchanged(principal),
    [isStillMember(member.userId, member), new Refusal('conflict', 'This member has just been changed. Try again.')],
    [
      endsOwnership ? anyRow(members, ...others, eq(members.role, 'owner')) : sql`true`,
      new Refusal('conflict', 'This is the last owner. Make someone else an owner first.'),
    ],
  ];
}

/** Cuts each of a member's keys down to what the member may do, and revokes those that are left with nothing. */
function narrowKeys({ db, now }: PrincipalContext, member: MemberRow, { scopes, workspaceIds }: Reach) {
  const shared = (ids: readonly string[]) => itemsOf(apiKeys.workspaceIds, sql`value IN ${listOf(ids)}`);
  const narrowed = {
    scopes: itemsOf(apiKeys.scopes, sql`value IN ${listOf(scopes)}`),
    ...(workspaceIds && {
      workspaceIds: sql`iif(${apiKeys.workspaceIds} IS NULL, ${JSON.stringify(workspaceIds)}, ${shared(workspaceIds)})`,
    }),
  };
  const useless = sql`'[]' IN (${apiKeys.scopes}, ${apiKeys.workspaceIds})`;
  return [
    db.update(apiKeys).set(narrowed).where(activeKeysOf(member)),
    db
      .update(apiKeys)
      .set({ revokedAt: now })
      .where(and(activeKeysOf(member), useless)),
  ];
}

export function changeMember(context: PrincipalContext, member: MemberRow, next: Grant) {
  const { db } = context;
  const conditions = conditionsOf(context, member, next.role);
  const update = db.update(members).set(next).where(eq(members.id, member.id));
  if (covers(reachOfRole(next), reachOfRole(member)))
    return commitProvided(context, { conditions, statements: [update] });
  return commitProvided(context, {
    conditions,
    statements: [
      update,
      ...narrowKeys(context, member, reachOfRole(next)),
      db.delete(links).where(linksMadeBy(member)),
    ],
    touched: webhooksRequiringKeys(context),
  });
}

function linksEndingWith(member: MemberRow, { email }: UserRow) {
  return or(linksMadeBy(member), linksFor({ kind: 'reset', organizationId: member.organizationId, email }));
}

/** What `removeMember` would end. */
export function viewRemoval(context: PrincipalContext, member: MemberRow, user: UserRow) {
  const { db, now } = context;
  const linksOf = (kind: LinkKind) =>
    db
      .select({ name: links.email })
      .from(links)
      .where(and(linksEndingWith(member, user), eq(links.kind, kind), gt(links.expiresAt, now)));
  const isOnlyMembership = not(anyRow(members, eq(members.userId, user.id), ne(members.id, member.id)));
  return viewDeletion(context, [
    ['apiKey', db.select({ name: apiKeys.name }).from(apiKeys).where(activeKeysOf(member))],
    ['invitation', linksOf('invite')],
    ['resetLink', linksOf('reset')],
    [
      'account',
      db
        .select({ name: users.email })
        .from(users)
        .where(and(eq(users.id, user.id), isOnlyMembership)),
    ],
  ]);
}

/** Keys that are kept pass to the asker. An account that belongs nowhere else is deleted. */
export function removeMember(context: PrincipalContext, member: MemberRow, user: UserRow, revokeKeys: boolean) {
  const { db, principal, now } = context;
  const keyChange = revokeKeys ? { revokedAt: now } : { userId: principal.userId };
  const belongsNowhere = not(anyRow(members, eq(members.userId, user.id)));
  return commitProvided(context, {
    conditions: conditionsOf(context, member),
    statements: [
      db.delete(members).where(eq(members.id, member.id)),
      db.update(apiKeys).set(keyChange).where(activeKeysOf(member)),
      db.delete(links).where(linksEndingWith(member, user)),
      db.delete(sessions).where(and(eq(sessions.userId, user.id), belongsNowhere)),
      db.delete(users).where(and(eq(users.id, user.id), belongsNowhere)),
    ],
    touched: revokeKeys ? webhooksRequiringKeys(context) : undefined,
  });
}
