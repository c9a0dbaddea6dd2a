import { eq } from 'drizzle-orm';
import { meSchema, profileSchema, signInSchema } from '../../../core/api/account.ts';
import { sessions, users } from '../../../core/tables/accounts.ts';
import { unauthenticated } from '../../auth/identity.ts';
import { describe } from '../../auth/me.ts';
import { auditAsAccount, passwordUnchanged, signIn, signOut } from '../../auth/sessions.ts';
import { checkPassword } from '../../auth/throttle.ts';
import { operation } from '../operation.ts';

const start = operation({
  route: 'POST /sign-in',
  summary: 'Sign in',
  description: 'The reply sets the session cookie. Too many wrong passwords are a 429.',
  scope: 'public',
  action: 'user.sign-in',
  body: signInSchema,
  response: meSchema,
  async handle(context) {
    const user = await checkPassword(context, context.body.email, context.body.password);
    if (!user) throw unauthenticated('The email or the password is wrong.');
    return signIn(context, user, { conditions: [passwordUnchanged(user)], statements: [] });
  },
});

const end = operation({
  route: 'POST /sign-out',
  summary: 'Sign out',
  scope: 'user',
  action: 'user.sign-out',
  handle: (context) => signOut(context, eq(sessions.hash, context.principal.credential.hash)),
});

const endAll = operation({
  route: 'POST /sign-out-everywhere',
  summary: 'End all your sessions, this one too',
  scope: 'user',
  action: 'user.sign-out-everywhere',
  handle: (context) => signOut(context, eq(sessions.userId, context.principal.actor.id)),
});

const read = operation({
  route: 'GET /me',
  summary: 'Learn who is context, and what they may do',
  scope: 'any',
  response: meSchema,
  handle: describe,
});

const update = operation({
  route: 'PATCH /me',
  summary: 'Change your name',
  scope: 'user',
  action: 'user.update',
  body: profileSchema,
  response: meSchema,
  async handle(context) {
    const { db, principal, body } = context;
    auditAsAccount(context, principal);
    await db.update(users).set(body).where(eq(users.id, principal.actor.id));
    return describe(context);
  },
});

export const sessionOperations = [start, end, endAll, read, update];
