import { and, eq, type SQL } from 'drizzle-orm';
import { Refusal } from '../../core/errors.ts';
import { newToken } from '../../core/ids.ts';
import { jsonReply } from '../../core/ingress/replies.ts';
import { accountLimits } from '../../core/limits.ts';
import { sha256Hex } from '../../core/secrets/crypto.ts';
import { links, passwordTries, sessions, type UserRow, users } from '../../core/tables/accounts.ts';
import { DAY_MS, DAY_SECONDS } from '../../core/units.ts';
import { respond } from '../respond.ts';
import { anyRow, type Change, commitProvided, type Condition } from './conditions.ts';
import type { PrincipalContext, RequestContext } from './context.ts';
import { setCookie } from './cookies.ts';
import { rememberDevice } from './devices.ts';
import { actorOf, identify, type Identity, unauthenticated } from './identity.ts';
import { describe, organizationIdsOf } from './me.ts';
import { sessionOf } from './principal.ts';
import { situate } from './subject.ts';
import { triesAt } from './throttle.ts';

/** What a user does to their own account goes in the log of each of their organizations. */
export function auditAsAccount({ audit }: RequestContext, identity: Identity) {
  const { id, name } = identity.actor;
  audit.organizationIds ??= organizationIdsOf(identity);
  audit.target ??= { id, name };
}

/** A sign-in that overlaps a change of password must not outlive it. */
export const passwordUnchanged = ({ id, passwordHash }: UserRow): Condition => [
  anyRow(users, eq(users.id, id), eq(users.passwordHash, passwordHash)),
  unauthenticated('The password has just been changed.'),
];

/** Commits the change along with a new session, in place of the one that the browser had. */
export async function signIn(context: RequestContext, user: UserRow, change: Change, organizationId?: string) {
  const { env, db, request, now } = context;
  const token = newToken();
  const hash = await sha256Hex(token);
  const previous = await sessionOf(request);
  const statements = [
    ...change.statements,
    db.delete(sessions).where(eq(sessions.hash, previous?.hash ?? '')),
    db.insert(sessions).values({ hash, userId: user.id, expiresAt: now + accountLimits.sessionDays * DAY_MS }),
  ];
  context.audit.actor = actorOf(user);
  await commitProvided(context, { ...change, statements });

  const identity = await identify(env, { type: 'session', hash }, now);
  if (identity instanceof Refusal) throw identity;
  auditAsAccount(context, identity);
  const { principal } = await situate(context, identity, 'user', organizationId);
  const response = respond(jsonReply(200, await describe({ ...context, principal })));
  setCookie(request, response, 'session', token, accountLimits.sessionDays * DAY_SECONDS);
  await rememberDevice(request, response, user.passwordHash);
  return response;
}

/** Ends every other session, any reset link, and a lockout. */
export async function signInWithNewPassword(
  context: RequestContext,
  user: UserRow,
  passwordHash: string,
  condition: Condition,
) {
  const { db } = context;
  const statements = [
    db.update(users).set({ passwordHash }).where(eq(users.id, user.id)),
    db.delete(sessions).where(eq(sessions.userId, user.id)),
    db.delete(links).where(and(eq(links.kind, 'reset'), eq(links.email, user.email))),
    db.delete(passwordTries).where(await triesAt(user.email)),
  ];
  return signIn(context, { ...user, passwordHash }, { conditions: [condition], statements });
}

export async function signOut(context: PrincipalContext, which: SQL) {
  auditAsAccount(context, context.principal);
  await context.db.delete(sessions).where(which);
  const response = respond({ status: 204, contentType: null, body: '' });
  setCookie(context.request, response, 'session', '', 0);
  return response;
}
