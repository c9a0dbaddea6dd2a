// A link carries its maker's authority, so it is good only while they could still make it.
import { and, eq, gt } from 'drizzle-orm';
import type { LinkKind } from '../../core/api/account.ts';
import { isoTime } from '../../core/api/common.ts';
import { covers, grants, reachOfRole } from '../../core/api/scopes.ts';
import { Refusal } from '../../core/errors.ts';
import { newId, newToken } from '../../core/ids.ts';
import { accountLimits } from '../../core/limits.ts';
import { sha256Hex } from '../../core/secrets/crypto.ts';
import { type LinkRow, links, members, users } from '../../core/tables/accounts.ts';
import { DAY_MS, HOUR_MS } from '../../core/units.ts';
import { dashboardOrigin } from './browser.ts';
import { anyRow, commitProvided, type Condition } from './conditions.ts';
import type { PrincipalContext, RequestContext } from './context.ts';
import { identify, type Standing, standingIn, standingOf } from './identity.ts';

const KINDS: Record<LinkKind, { prefix: string; lastsMs: number }> = {
  setup: { prefix: 'link', lastsMs: accountLimits.ownerLinkHours * HOUR_MS },
  invite: { prefix: 'inv', lastsMs: accountLimits.invitationDays * DAY_MS },
  reset: { prefix: 'link', lastsMs: accountLimits.resetLinkHours * HOUR_MS },
};

type Purpose = Pick<LinkRow, 'kind' | 'organizationId' | 'email' | 'role' | 'workspaceIds'>;

export const linksFor = ({ kind, organizationId, email }: Pick<Purpose, 'kind' | 'organizationId' | 'email'>) =>
  and(eq(links.kind, kind), eq(links.organizationId, organizationId), eq(links.email, email));

/** It takes the place of any earlier link for the same purpose. */
export async function makeLink(context: PrincipalContext, purpose: Purpose, conditions: Condition[] = []) {
  const { env, db, request, principal, now } = context;
  const { prefix, lastsMs } = KINDS[purpose.kind];
  const token = newToken();
  const row: LinkRow = {
    ...purpose,
    id: newId(prefix, now),
    hash: await sha256Hex(token),
    createdBy: principal.actor,
    makerUserId: principal.userId,
    makerKeyHash: principal.credential.type === 'key' ? principal.credential.hash : null,
    expiresAt: Math.min(now + lastsMs, (principal.kind === 'key' && principal.expiresAt) || Infinity),
    createdAt: now,
  };
  const statements = [db.delete(links).where(linksFor(purpose)), db.insert(links).values(row)];
  await commitProvided(context, { conditions, statements });
  // Browsers keep a fragment out of requests, and so out of logs.
  const url = `${dashboardOrigin(request, env)}/${purpose.kind}#${token}`;
  return { row, link: { url, expiresAt: isoTime(row.expiresAt) } };
}

export const membershipsOf = ({ db }: RequestContext, email: string) =>
  db
    .select({ user: users, member: members })
    .from(users)
    .innerJoin(members, eq(members.userId, users.id))
    .where(eq(users.email, email))
    .orderBy(members.id);

async function makersStanding({ env, db, now }: RequestContext, link: LinkRow): Promise<Standing | undefined> {
  const { makerKeyHash, makerUserId, organizationId } = link;
  if (makerKeyHash) {
    const identity = await identify(env, { type: 'key', hash: makerKeyHash }, now);
    return identity instanceof Refusal ? undefined : standingIn(identity, organizationId);
  }
  const maker = and(eq(members.userId, makerUserId ?? ''), eq(members.organizationId, organizationId));
  const [member] = await db.select().from(members).where(maker);
  return member && standingOf(member);
}

async function stillAuthorized(context: RequestContext, link: LinkRow) {
  const maker = await makersStanding(context, link);
  if (!maker || !grants(maker.scopes, 'members:write')) return false;
  if (link.kind !== 'reset' || link.createdBy.kind === 'admin') return covers(maker, reachOfRole(link));
  // The account may have been promoted since, or have joined another organization.
  return (await membershipsOf(context, link.email)).every(
    ({ member }) => member.organizationId === link.organizationId && covers(maker, reachOfRole(member)),
  );
}

export const deadLink = () =>
  new Refusal('not_found', 'This link has been used, replaced or revoked, or has expired. Ask for a new one.');

/** Gives the link, and the account of its email if there is one. */
export async function openLink(context: RequestContext, token: string, kind?: LinkKind) {
  const { db, now } = context;
  const [found] = await db
    .select({ link: links, user: users })
    .from(links)
    .leftJoin(users, eq(users.email, links.email))
    .where(and(eq(links.hash, await sha256Hex(token)), gt(links.expiresAt, now), kind && eq(links.kind, kind)));
  if (!found || !(await stillAuthorized(context, found.link))) throw deadLink();
  return found;
}

/** Of two requests with one link, only the first to commit finds it still there. */
export const linkUnused = ({ id }: LinkRow): Condition => [anyRow(links, eq(links.id, id)), deadLink()];
