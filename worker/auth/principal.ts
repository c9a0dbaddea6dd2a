import { eq } from 'drizzle-orm';
import { type AccessScope, coversWorkspaces, grants } from '../../core/api/scopes.ts';
import { Refusal } from '../../core/errors.ts';
import { sha256Hex } from '../../core/secrets/crypto.ts';
import { type WorkspaceRow, workspaces } from '../../core/tables/settings.ts';
import { settingsDb } from '../database.ts';
import type { Background, Env } from '../env.ts';
import { bearerOf, noteKeyUse } from './api-keys.ts';
import { refuseForgery } from './browser.ts';
import { readCookie } from './cookies.ts';
import { type Credential, identify, type Identity, type Standing, standingIn, unauthenticated } from './identity.ts';

/** Who is asking, with what they hold in the one organization that the request is about. */
export interface Principal extends Identity, Standing {}

/** A scope; or `admin` for the admin key alone, `user` for whoever is signed in, and `any` for every principal. */
export type Permission = AccessScope | 'admin' | 'user' | 'any';

export async function sessionOf(request: Request): Promise<Credential | undefined> {
  const token = readCookie(request, 'session');
  return token ? { type: 'session', hash: await sha256Hex(token) } : undefined;
}

async function credentialOf(request: Request, env: Env): Promise<Credential> {
  const key = bearerOf(request.headers.get('authorization'));
  if (key) return { type: 'key', hash: await sha256Hex(key) };
  const session = await sessionOf(request);
  if (!session) throw unauthenticated('Sign in, or send an API key: Authorization: Bearer KEY.');
  refuseForgery(request, env);
  return session;
}

export async function authenticate(request: Request, env: Env, background: Background, now: number) {
  const identity = await identify(env, await credentialOf(request, env), now);
  if (identity instanceof Refusal) throw identity;
  if (identity.kind === 'key') noteKeyUse(env, background, identity.actor.id, now);
  return identity;
}

export function permits({ kind, scopes }: Principal, needed: Permission) {
  if (needed === 'any') return true;
  return needed === 'admin' || needed === 'user' ? kind === needed : grants(scopes, needed);
}

const WORDS: Partial<Record<Permission, string>> = {
  admin: 'the admin key',
  user: 'a signed-in user',
  any: 'a key or a signed-in user',
};

export const inWords = (needed: Permission) => WORDS[needed] ?? `the scope ${needed}`;

export function requireScope(principal: Principal, needed: Permission) {
  if (!permits(principal, needed)) throw new Refusal('forbidden', `This needs ${inWords(needed)}.`);
}

export const reaches = (standing: Standing, workspace: Pick<WorkspaceRow, 'id' | 'organizationId'>) =>
  standing.organizationId === workspace.organizationId && coversWorkspaces(standing, [workspace.id]);

/**
 * For a connection that outlasts its request: whether `principal.credential` still gives this scope in this workspace.
 * It throws if the database cannot tell.
 */
export async function accessStands(
  env: Env,
  credential: Credential,
  workspaceId: string,
  scope: AccessScope,
  now: number,
): Promise<boolean> {
  const identity = await identify(env, credential, now);
  if (identity instanceof Refusal) return false;
  const [workspace] = await settingsDb(env).select().from(workspaces).where(eq(workspaces.id, workspaceId));
  const standing = workspace && standingIn(identity, workspace.organizationId);
  return standing !== undefined && coversWorkspaces(standing, [workspaceId]) && grants(standing.scopes, scope);
}
