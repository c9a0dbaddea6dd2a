import { and, eq, gt, ne } from 'drizzle-orm';
import { acceptInvitationSchema, linkDetailsSchema, linkTokenSchema, meSchema } from '../../../core/api/account.ts';
import { isoTime, pageOf, pageQuery } from '../../../core/api/common.ts';
import { invitationSchema, type InvitationView, newInvitationSchema } from '../../../core/api/organization.ts';
import { covers, reachOfRole } from '../../../core/api/scopes.ts';
import { Refusal } from '../../../core/errors.ts';
import { accountLimits } from '../../../core/limits.ts';
import { type LinkRow, links } from '../../../core/tables/accounts.ts';
import { organizations } from '../../../core/tables/settings.ts';
import { fewerThan } from '../../auth/conditions.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { join } from '../../auth/join.ts';
import { makeLink, membershipsOf, openLink } from '../../auth/links.ts';
import { grantOf } from '../../auth/membership.ts';
import { limitedWithin, refuseStronger } from '../../auth/reach.ts';
import { present } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';

function view({ id, email, role, workspaceIds, createdBy, expiresAt, createdAt }: LinkRow): InvitationView {
  return { id, email, role, workspaceIds, createdBy, expiresAt: isoTime(expiresAt), createdAt: isoTime(createdAt) };
}

const waiting = ({ principal, now }: PrincipalContext) =>
  and(eq(links.kind, 'invite'), eq(links.organizationId, principal.organizationId), gt(links.expiresAt, now));

const visible = (context: PrincipalContext) =>
  and(waiting(context), limitedWithin(links.workspaceIds, context.principal));

async function refuseConflicts(context: PrincipalContext, email: string) {
  const { db, principal } = context;
  if ((await membershipsOf(context, email)).some(({ member }) => member.organizationId === principal.organizationId)) {
    throw new Refusal('conflict', `${email} is a member already.`);
  }
  const [earlier] = await db
    .select()
    .from(links)
    .where(and(waiting(context), eq(links.email, email)));
  if (earlier && !covers(principal, reachOfRole(earlier))) {
    throw new Refusal('conflict', `${email} has an invitation already, to more than you can give.`);
  }
}

function roomForInvitation(context: PrincipalContext, email: string) {
  const most = accountLimits.invitations;
  const others = and(waiting(context), ne(links.email, email));
  return fewerThan(most, links, others, `At most ${most} invitations can wait. Revoke one first.`);
}

const create = operation({
  route: 'POST /invitations',
  summary: 'Invite someone',
  description: 'The reply holds the link, this once. It replaces an earlier invitation to the same email.',
  scope: 'members:write',
  body: newInvitationSchema,
  response: invitationSchema,
  status: 201,
  async handle(context) {
    const { principal } = context;
    const { email, role, workspaceIds } = context.body;
    const grant = await grantOf(context, role, workspaceIds, principal.workspaceIds);
    refuseStronger(principal, reachOfRole(grant), 'invite a member');
    await refuseConflicts(context, email);
    context.audit.detail = `as ${role}`;
    const purpose = { kind: 'invite' as const, organizationId: principal.organizationId, email, ...grant };
    const { row, link } = await makeLink(context, purpose, [roomForInvitation(context, email)]);
    return { ...view(row), url: link.url };
  },
});

const list = operation({
  route: 'GET /invitations',
  summary: 'List the invitations that wait',
  scope: 'members:write',
  query: pageQuery,
  response: pageOf(invitationSchema),
  async handle(context) {
    const page = await newestFirst(context, links, visible(context));
    return { ...page, data: page.data.map(view) };
  },
});

const revoke = operation({
  route: 'DELETE /invitations/{id}',
  summary: 'Revoke an invitation',
  scope: 'members:write',
  action: 'invitation.revoke',
  async handle(context) {
    const { db, id, principal } = context;
    const [row] = await db
      .select()
      .from(links)
      .where(and(visible(context), eq(links.id, id)));
    refuseStronger(principal, reachOfRole(present(row, 'invitation')), 'revoke an invitation');
    await db.delete(links).where(eq(links.id, id));
  },
});

const accept = operation({
  route: 'POST /invitations/accept',
  summary: 'Accept an invitation, and sign in',
  scope: 'public',
  body: acceptInvitationSchema,
  response: meSchema,
  async handle(context) {
    const { token, ...joiner } = context.body;
    const { link } = await openLink(context, token, 'invite');
    return join(context, link, { ...joiner, email: link.email });
  },
});

const inspect = operation({
  route: 'POST /links/inspect',
  summary: "Learn what an invitation, a reset link or an owner's link is for",
  description: 'It does not use the link up. It is a POST so that the token stays out of logs.',
  scope: 'public',
  action: null,
  body: linkTokenSchema,
  response: linkDetailsSchema,
  async handle(context) {
    const { link, user } = await openLink(context, context.body.token);
    const [organization] = await context.db
      .select()
      .from(organizations)
      .where(eq(organizations.id, link.organizationId));
    return {
      kind: link.kind,
      organizationName: present(organization, 'organization').name,
      email: link.email || null,
      role: link.kind === 'reset' ? null : link.role,
      hasAccount: user !== null,
      expiresAt: isoTime(link.expiresAt),
    };
  },
});

export const invitationOperations = [create, list, revoke, accept, inspect];
