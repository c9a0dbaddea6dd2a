import { eq, not, or } from 'drizzle-orm';
import { invalidInput, Refusal } from '../../core/errors.ts';
import { newId } from '../../core/ids.ts';
import { type LinkRow, links, members, type UserRow, users } from '../../core/tables/accounts.ts';
import type { Statement } from '../settings/publish.ts';
import { anyRow, type Change } from './conditions.ts';
import type { RequestContext } from './context.ts';
import { identify, unauthenticated } from './identity.ts';
import { linksFor, linkUnused } from './links.ts';
import { hashNewPassword } from './passwords.ts';
import { sessionOf } from './principal.ts';
import { passwordUnchanged, signIn } from './sessions.ts';
import { checkPassword } from './throttle.ts';

interface Joiner {
  email: string;
  name?: string;
  password?: string;
}

type Account = Required<Pick<Change, 'conditions' | 'statements'>> & { user: UserRow };

function newAccount({ db, now }: RequestContext, { email, name, password }: Joiner): Account {
  if (!name || !password) {
    const missing = Object.entries({ name, password }).filter(([, value]) => !value);
    throw invalidInput(missing.map(([path]) => ({ path, message: 'is required for a new account' })));
  }
  const user = {
    id: newId('usr', now),
    email,
    name,
    passwordHash: hashNewPassword(password, { name, email }),
    createdAt: now,
  };
  const taken = new Refusal('conflict', 'An account for this email has just been made. Try again with its password.');
  return {
    user,
    conditions: [[not(anyRow(users, eq(users.email, email))), taken]],
    statements: [db.insert(users).values(user)],
  };
}

async function isSignedInAs({ env, request, now }: RequestContext, user: UserRow) {
  const session = await sessionOf(request);
  const identity = session && (await identify(env, session, now));
  return !(identity instanceof Refusal) && identity?.userId === user.id;
}

/** The link's maker has seen the link, so it cannot be what opens an account that exists already. */
async function existingAccount(context: RequestContext, user: UserRow, { email, password }: Joiner): Promise<Account> {
  const proven = password ? await checkPassword(context, email, password) : await isSignedInAs(context, user);
  if (!proven) throw unauthenticated(`${email} has an account already. Give its password.`);
  return { user, conditions: [passwordUnchanged(user)], statements: [] };
}

/** Uses up an owner's link or an invitation: makes the member, and signs them in. */
export async function join(context: RequestContext, link: LinkRow, joiner: Joiner, more: Statement[] = []) {
  const { db, now } = context;
  const { organizationId, role, workspaceIds } = link;
  const [existing] = await db.select().from(users).where(eq(users.email, joiner.email));
  const account = existing ? await existingAccount(context, existing, joiner) : newAccount(context, joiner);
  const { user } = account;
  const statements = [
    ...account.statements,
    db
      .insert(members)
      .values({ id: newId('mem', now), organizationId, userId: user.id, role, workspaceIds, createdAt: now })
      .onConflictDoUpdate({ target: [members.userId, members.organizationId], set: { role, workspaceIds } }),
    db.delete(links).where(or(eq(links.id, link.id), linksFor({ kind: 'invite', organizationId, email: user.email }))),
    ...more,
  ];
  context.audit.organizationIds = [organizationId];
  context.audit.detail = `as ${role}, with a link from ${link.createdBy.name}`;
  return signIn(context, user, { conditions: [linkUnused(link), ...account.conditions], statements }, organizationId);
}
