import { and, eq, isNull } from 'drizzle-orm';
import { apiKeySchema, type ApiKeyView, newApiKeySchema } from '../../../core/api/api-key.ts';
import { isoTime, isoTimeOrNull, pageOf, pageQuery } from '../../../core/api/common.ts';
import { invalidInput, Refusal } from '../../../core/errors.ts';
import { newId } from '../../../core/ids.ts';
import { settingsLimits } from '../../../core/limits.ts';
import { sha256Hex } from '../../../core/secrets/crypto.ts';
import { links } from '../../../core/tables/accounts.ts';
import { type ApiKeyRow, apiKeys } from '../../../core/tables/settings.ts';
import { newApiKey } from '../../auth/api-keys.ts';
import { askerUnchanged, commitProvided, fewerThan } from '../../auth/conditions.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { limitedWithin, refuseStronger, refuseUnknownWorkspaces, webhooksRequiringKeys } from '../../auth/reach.ts';
import { commit } from '../../settings/publish.ts';
import { present } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';

function view({ id, name, hint, scopes, workspaceIds, createdBy, userId, ...row }: ApiKeyRow): ApiKeyView {
  const times = {
    expiresAt: isoTimeOrNull(row.expiresAt),
    lastUsedAt: isoTimeOrNull(row.lastUsedAt),
    revokedAt: isoTimeOrNull(row.revokedAt),
    createdAt: isoTime(row.createdAt),
  };
  return { id, name, hint, scopes, workspaceIds, createdBy, userId, ...times };
}

const ours = ({ principal }: PrincipalContext) => eq(apiKeys.organizationId, principal.organizationId);
const visible = (context: PrincipalContext) =>
  and(ours(context), limitedWithin(apiKeys.workspaceIds, context.principal));

async function findKey(context: PrincipalContext) {
  const [key] = await context.db
    .select()
    .from(apiKeys)
    .where(and(visible(context), eq(apiKeys.id, context.id)));
  return present(key, 'API key');
}

/** A key may outlive the session that made it, but not the key that made it. */
function expiryOf({ principal, now }: PrincipalContext, wanted: number | null) {
  const latest = principal.kind === 'key' ? principal.expiresAt : null;
  if (wanted === null) return latest;
  if (wanted <= now) throw invalidInput([{ path: 'expiresAt', message: 'must be in the future' }]);
  if (wanted > (latest ?? Infinity)) throw new Refusal('forbidden', 'You cannot make a key that outlives your own.');
  return wanted;
}

function roomForKey(context: PrincipalContext) {
  const most = settingsLimits.apiKeys;
  const active = and(ours(context), isNull(apiKeys.revokedAt));
  return fewerThan(most, apiKeys, active, `An organization has at most ${most} keys. Revoke one first.`);
}

const create = operation({
  route: 'POST /api-keys',
  summary: 'Create an API key',
  description: 'The reply holds the key, this once. No key can make one that is stronger or lives longer than itself.',
  scope: 'keys:write',
  body: newApiKeySchema,
  response: apiKeySchema,
  status: 201,
  async handle(context) {
    const { db, principal, body, now } = context;
    const { name, scopes, workspaceIds = principal.workspaceIds && [...principal.workspaceIds] } = body;
    await refuseUnknownWorkspaces(context, workspaceIds);
    refuseStronger(principal, { scopes, workspaceIds }, 'make a key');
    const expiresAt = expiryOf(context, body.expiresAt);
    const key = newApiKey();
    const row: ApiKeyRow = {
      id: newId('key', now),
      organizationId: principal.organizationId,
      name,
      hash: await sha256Hex(key),
      hint: key.slice(-4),
      scopes,
      workspaceIds,
      createdBy: principal.actor,
      userId: principal.userId,
      expiresAt,
      lastUsedAt: null,
      revokedAt: null,
      createdAt: now,
    };
    context.audit.detail = `with ${scopes.join(', ')}`;
    await commitProvided(context, {
      conditions: [askerUnchanged(principal), roomForKey(context)],
      statements: [db.insert(apiKeys).values(row)],
      touched: webhooksRequiringKeys(context),
    });
    return { ...view(row), key };
  },
});

const list = operation({
  route: 'GET /api-keys',
  summary: 'List API keys',
  scope: 'keys:read',
  query: pageQuery,
  response: pageOf(apiKeySchema),
  async handle(context) {
    const page = await newestFirst(context, apiKeys, visible(context));
    return { ...page, data: page.data.map(view) };
  },
});

const read = operation({
  route: 'GET /api-keys/{id}',
  summary: 'Read an API key',
  scope: 'keys:read',
  response: apiKeySchema,
  handle: async (context) => view(await findKey(context)),
});

const revoke = operation({
  route: 'DELETE /api-keys/{id}',
  summary: 'Revoke an API key',
  description: 'It stops working at once, and stays in the list.',
  scope: 'keys:write',
  action: 'api-key.revoke',
  async handle(context) {
    const { env, db, id, now } = context;
    const key = await findKey(context);
    refuseStronger(context.principal, key, 'revoke a key');
    const update = db
      .update(apiKeys)
      .set({ revokedAt: key.revokedAt ?? now })
      .where(eq(apiKeys.id, id));
    await commit(
      env,
      [update, db.delete(links).where(eq(links.makerKeyHash, key.hash))],
      webhooksRequiringKeys(context),
    );
  },
});

export const apiKeyOperations = [create, list, read, revoke];
