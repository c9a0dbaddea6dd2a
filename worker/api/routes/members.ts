import { and, desc, eq, isNull, type SQL } from 'drizzle-orm';
import { isoTime, pageOf, pageQuery, toPage } from '../../../core/api/common.ts';
import { deletionSchema } from '../../../core/api/deletion.ts';
import { memberPatchSchema, memberSchema, type MemberView, removeMemberQuery } from '../../../core/api/organization.ts';
import { reachOfRole } from '../../../core/api/scopes.ts';
import { notFound, Refusal } from '../../../core/errors.ts';
import { members, users } from '../../../core/tables/accounts.ts';
import { apiKeys } from '../../../core/tables/settings.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { changeMember, grantOf, removeMember, viewRemoval } from '../../auth/membership.ts';
import { refuseStronger, sharingWorkspace } from '../../auth/reach.ts';
import { present } from '../find.ts';
import { olderThan } from '../newest-first.ts';
import { operation } from '../operation.ts';

/** Someone who is limited to some workspaces sees only the people there. */
function readMembers({ db, principal }: PrincipalContext, where: SQL | undefined) {
  const theirs = and(eq(apiKeys.organizationId, members.organizationId), eq(apiKeys.userId, members.userId));
  return db
    .select({ member: members, user: users, activeKeys: db.$count(apiKeys, and(theirs, isNull(apiKeys.revokedAt))) })
    .from(members)
    .innerJoin(users, eq(users.id, members.userId))
    .where(and(eq(members.organizationId, principal.organizationId), where));
}

const visible = ({ principal }: PrincipalContext) => sharingWorkspace(members.workspaceIds, principal);

function view({ member, user, activeKeys }: Awaited<ReturnType<typeof readMembers>>[number]): MemberView {
  const { id, userId, role, workspaceIds, createdAt } = member;
  return {
    id,
    userId,
    name: user.name,
    email: user.email,
    role,
    workspaceIds,
    activeKeys,
    createdAt: isoTime(createdAt),
  };
}

const findMember = async (context: PrincipalContext, where: SQL | undefined) =>
  present((await readMembers(context, where))[0], 'member');

const inPath = (context: PrincipalContext) => and(eq(members.id, context.id), visible(context));

const list = operation({
  route: 'GET /members',
  summary: 'List members',
  scope: 'members:read',
  query: pageQuery,
  response: pageOf(memberSchema),
  async handle(context) {
    const { cursor, limit } = context.query;
    const rows = await readMembers(context, and(visible(context), olderThan(members, cursor)))
      .orderBy(desc(members.id))
      .limit(limit + 1);
    return toPage(rows.map(view), limit);
  },
});

const update = operation({
  route: 'PATCH /members/{id}',
  summary: "Change a member's role or workspaces",
  description: 'What they lose, their keys lose too, and the links that they made stop working.',
  scope: 'members:write',
  body: memberPatchSchema,
  response: memberSchema,
  async handle(context) {
    const { principal, body } = context;
    const { member } = await findMember(context, inPath(context));
    refuseStronger(principal, reachOfRole(member), 'change a member');
    const next = await grantOf(context, body.role ?? member.role, body.workspaceIds, member.workspaceIds);
    refuseStronger(principal, reachOfRole(next), 'make a member');
    if (next.role !== member.role) context.audit.detail = `from ${member.role} to ${next.role}`;
    await changeMember(context, member, next);
    return view(await findMember(context, eq(members.id, member.id)));
  },
});

const previewRemoval = operation({
  route: 'GET /members/{id}/deletion',
  summary: 'List what would go with a member',
  scope: 'members:write',
  response: deletionSchema,
  async handle(context) {
    const { member, user } = await findMember(context, inPath(context));
    refuseStronger(context.principal, reachOfRole(member), 'remove a member');
    return viewRemoval(context, member, user);
  },
});

const remove = operation({
  route: 'DELETE /members/{id}',
  summary: 'Remove a member',
  description: 'Their access ends at once. The keys that they made are revoked, and so are the keys that those made.',
  scope: 'members:write',
  action: 'member.remove',
  query: removeMemberQuery,
  async handle(context) {
    const { principal } = context;
    const { revokeKeys } = context.query;
    const { member, user, activeKeys } = await findMember(context, inPath(context));
    refuseStronger(principal, reachOfRole(member), 'remove a member');
    if (!revokeKeys && user.id === principal.userId) {
      throw new Refusal('forbidden', 'Only someone who stays can keep your keys.');
    }
    if (activeKeys > 0) context.audit.detail = `keys ${revokeKeys ? 'revoked' : 'kept'}: ${activeKeys}`;
    await removeMember(context, member, user, revokeKeys);
  },
});

const leave = operation({
  route: 'POST /organizations/{id}/leave',
  summary: 'Leave an organization',
  description: 'Your keys there are revoked. If it is your only one, your account is deleted.',
  scope: 'user',
  async handle(context) {
    const { id, principal } = context;
    if (id !== principal.organizationId) throw notFound('organization');
    const { member, user } = await findMember(context, eq(members.userId, principal.actor.id));
    await removeMember(context, member, user, true);
  },
});

export const memberOperations = [list, update, previewRemoval, remove, leave];
