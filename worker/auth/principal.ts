import { eq } from 'drizzle-orm';
import { type AccessScope, accessScopes, grants } from '../../core/api/scopes.ts';
import { sha256Hex } from '../../core/crypto.ts';
import { Refusal } from '../../core/errors.ts';
import { apiKeys, DEFAULT_ORGANIZATION_ID, type WorkspaceRow } from '../../core/tables/settings.ts';
import { settingsDb } from '../database.ts';
import type { Background, Env } from '../env.ts';
import { bearerOf, noteKeyUse } from './api-keys.ts';

/** Who is asking. */
export interface Principal {
  kind: 'admin' | 'key';
  /** The organization that a request means when it names no workspace. */
  organizationId: string;
  scopes: readonly AccessScope[];
  expiresAt: number | null;
}

export async function authenticate(
  request: Request,
  env: Env,
  background: Background,
  now: number,
): Promise<Principal> {
  const given = bearerOf(request.headers.get('authorization'));
  if (!given) throw new Refusal('invalid_api_key', 'Send an API key: Authorization: Bearer KEY.');
  // Comparing hashes gives away nothing about the key through timing.
  const hash = await sha256Hex(given);
  const adminKey = env.POSTERN_ADMIN_KEY?.trim();
  if (adminKey && hash === (await sha256Hex(adminKey))) {
    return { kind: 'admin', organizationId: DEFAULT_ORGANIZATION_ID, scopes: accessScopes, expiresAt: null };
  }

  const [key] = await settingsDb(env).select().from(apiKeys).where(eq(apiKeys.hash, hash));
  if (!key) throw new Refusal('invalid_api_key', 'The API key is unknown.');
  if (key.revokedAt !== null) throw new Refusal('invalid_api_key', 'The API key has been revoked.');
  if (key.expiresAt !== null && key.expiresAt <= now) throw new Refusal('invalid_api_key', 'The API key has expired.');
  noteKeyUse(env, background, key.id, now);
  return { kind: 'key', organizationId: key.organizationId, scopes: key.scopes, expiresAt: key.expiresAt };
}

export function requireScope({ kind, scopes }: Principal, needed: AccessScope | 'admin') {
  if (needed === 'admin') {
    if (kind === 'admin') return;
    throw new Refusal('forbidden', 'This needs the admin key.');
  }
  if (!grants(scopes, needed)) throw new Refusal('forbidden', `This needs the scope ${needed}.`);
}

export const reaches = (principal: Principal, workspace: WorkspaceRow) =>
  principal.kind === 'admin' || principal.organizationId === workspace.organizationId;
