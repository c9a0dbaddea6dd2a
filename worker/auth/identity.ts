// Who stands behind a credential, and what they hold in each organization. Always read afresh, so a change holds at once.
import { and, eq, gt } from 'drizzle-orm';
import { type Actor, ADMIN_ACTOR } from '../../core/api/audit.ts';
import { accessScopes, type Reach, type Role, roleScopes } from '../../core/api/scopes.ts';
import { Refusal } from '../../core/errors.ts';
import { sha256Hex } from '../../core/secrets/crypto.ts';
import { type MemberRow, members, sessions, type UserRow, users } from '../../core/tables/accounts.ts';
import { apiKeys, DEFAULT_ORGANIZATION_ID } from '../../core/tables/settings.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';

/** Names a key or a session without being usable as one, so it can be stored. */
export interface Credential {
  type: 'key' | 'session';
  hash: string;
}

export interface Standing extends Reach {
  organizationId: string;
  /** An API key has none. */
  role: Role | null;
}

export interface Identity {
  kind: Actor['kind'];
  credential: Credential;
  actor: Actor;
  /** The user who is signed in, or who answers for the key. */
  userId: string | null;
  expiresAt: number | null;
  /** Oldest first. The admin key also stands in every organization that is not listed: see `standingIn`. */
  standings: [Standing, ...Standing[]];
}

export const unauthenticated = (message: string) => new Refusal('invalid_api_key', message);

export const actorOf = ({ id, email }: Pick<UserRow, 'id' | 'email'>): Actor => ({ kind: 'user', id, name: email });

export const standingOf = ({ organizationId, role, workspaceIds }: MemberRow): Standing => ({
  organizationId,
  role,
  scopes: roleScopes[role],
  workspaceIds,
});

const adminIn = (organizationId: string): Standing => ({
  organizationId,
  role: 'owner',
  scopes: accessScopes,
  workspaceIds: null,
});

export const standingIn = ({ kind, standings }: Identity, organizationId: string) =>
  kind === 'admin' ? adminIn(organizationId) : standings.find((each) => each.organizationId === organizationId);

async function identifyKey(env: Env, credential: Credential, now: number): Promise<Identity | Refusal> {
  // Comparing hashes gives away nothing about the key through timing.
  const adminKey = env.POSTERN_ADMIN_KEY?.trim();
  if (adminKey && credential.hash === (await sha256Hex(adminKey))) {
    const standing = adminIn(DEFAULT_ORGANIZATION_ID);
    return { kind: 'admin', credential, actor: ADMIN_ACTOR, userId: null, expiresAt: null, standings: [standing] };
  }

  const [key] = await settingsDb(env).select().from(apiKeys).where(eq(apiKeys.hash, credential.hash));
  if (!key) return unauthenticated('The API key is unknown.');
  if (key.revokedAt !== null) return unauthenticated('The API key has been revoked.');
  if (key.expiresAt !== null && key.expiresAt <= now) return unauthenticated('The API key has expired.');
  const { id, name, userId, expiresAt, organizationId, scopes, workspaceIds } = key;
  const standing = { organizationId, role: null, scopes, workspaceIds };
  return { kind: 'key', credential, actor: { kind: 'key', id, name }, userId, expiresAt, standings: [standing] };
}

async function identifySession(env: Env, credential: Credential, now: number): Promise<Identity | Refusal> {
  const [first, ...others] = await settingsDb(env)
    .select({ expiresAt: sessions.expiresAt, user: { id: users.id, email: users.email }, member: members })
    .from(sessions)
    .innerJoin(users, eq(users.id, sessions.userId))
    .innerJoin(members, eq(members.userId, users.id))
    .where(and(eq(sessions.hash, credential.hash), gt(sessions.expiresAt, now)))
    .orderBy(members.id);
  if (!first) return unauthenticated('Your session has ended. Sign in again.');
  return {
    kind: 'user',
    credential,
    actor: actorOf(first.user),
    userId: first.user.id,
    expiresAt: first.expiresAt,
    standings: [standingOf(first.member), ...others.map(({ member }) => standingOf(member))],
  };
}

/** Gives the reason if the credential is no good. */
export const identify = (env: Env, credential: Credential, now: number) =>
  (credential.type === 'key' ? identifyKey : identifySession)(env, credential, now);
