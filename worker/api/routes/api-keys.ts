import { and, eq, inArray, isNull, sql } from 'drizzle-orm';
import { apiKeySchema, type ApiKeyView, newApiKeySchema } from '../../../core/api/api-key.ts';
import { isoTime, isoTimeOrNull, pageOf, pageQuery } from '../../../core/api/common.ts';
import { type AccessScope, grants } from '../../../core/api/scopes.ts';
import { sha256Hex } from '../../../core/crypto.ts';
import { invalidInput, Refusal } from '../../../core/errors.ts';
import { newId } from '../../../core/ids.ts';
import { settingsLimits } from '../../../core/limits.ts';
import { apiKeys, webhooks, workspaces } from '../../../core/tables/settings.ts';
import { newApiKey } from '../../auth/api-keys.ts';
import { commit } from '../../settings/publish.ts';
import { present } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { type Asking, operation } from '../operation.ts';

function view({ id, name, hint, scopes, ...row }: typeof apiKeys.$inferSelect): ApiKeyView {
  const [expiresAt = null, lastUsedAt = null, revokedAt = null] = [row.expiresAt, row.lastUsedAt, row.revokedAt].map(
    isoTimeOrNull,
  );
  return { id, name, hint, scopes, expiresAt, lastUsedAt, revokedAt, createdAt: isoTime(row.createdAt) };
}

const ours = ({ principal }: Asking) => eq(apiKeys.organizationId, principal.organizationId);

/** The ledgers that hold a copy of the organization's keys. */
export function webhooksRequiringKeys({ db, principal }: Asking) {
  const inOrganization = eq(workspaces.organizationId, principal.organizationId);
  const workspaceIds = db.select({ id: workspaces.id }).from(workspaces).where(inOrganization);
  return and(inArray(webhooks.workspaceId, workspaceIds), sql`${webhooks.settings} ->> 'requireApiKey'`);
}

function refuseStronger({ principal }: Asking, scopes: readonly AccessScope[], verb: string) {
  const beyond = scopes.filter((scope) => !grants(principal.scopes, scope));
  if (beyond.length > 0)
    throw new Refusal('forbidden', `You cannot ${verb} a key with scopes that you lack: ${beyond.join(', ')}.`);
}

const findKey = async (asking: Asking) =>
  present(
    (
      await asking.db
        .select()
        .from(apiKeys)
        .where(and(ours(asking), eq(apiKeys.id, asking.id)))
    )[0],
    'API key',
  );

const create = operation({
  route: 'POST /api-keys',
  summary: 'Create an API key',
  description: 'The reply holds the key, this once. No key can make one that is stronger or lives longer than itself.',
  scope: 'keys:write',
  body: newApiKeySchema,
  response: apiKeySchema,
  status: 201,
  async handle(asking) {
    const { env, db, principal, body, now } = asking;
    refuseStronger(asking, body.scopes, 'make');
    const expiresAt = body.expiresAt ?? principal.expiresAt;
    if (expiresAt !== null && expiresAt <= now)
      throw invalidInput([{ path: 'expiresAt', message: 'must be in the future' }]);
    if (principal.expiresAt !== null && (expiresAt ?? 0) > principal.expiresAt) {
      throw new Refusal('forbidden', 'You cannot make a key that outlives your own.');
    }
    if ((await db.$count(apiKeys, and(ours(asking), isNull(apiKeys.revokedAt)))) >= settingsLimits.apiKeys) {
      throw new Refusal('conflict', `An organization has at most ${settingsLimits.apiKeys} keys. Revoke one first.`);
    }
    const key = newApiKey();
    const secret = { hash: await sha256Hex(key), hint: key.slice(-4) };
    const values = {
      ...body,
      ...secret,
      id: newId('key', now),
      organizationId: principal.organizationId,
      expiresAt,
      createdAt: now,
    };
    const [[row]] = await commit(env, [db.insert(apiKeys).values(values).returning()], webhooksRequiringKeys(asking));
    return { ...view(present(row, 'API key')), key };
  },
});

const list = operation({
  route: 'GET /api-keys',
  summary: 'List API keys',
  scope: 'keys:read',
  query: pageQuery,
  response: pageOf(apiKeySchema),
  async handle(asking) {
    const page = await newestFirst(asking, apiKeys, ours(asking));
    return { ...page, data: page.data.map(view) };
  },
});

const read = operation({
  route: 'GET /api-keys/{id}',
  summary: 'Read an API key',
  scope: 'keys:read',
  response: apiKeySchema,
  handle: async (asking) => view(await findKey(asking)),
});

const revoke = operation({
  route: 'DELETE /api-keys/{id}',
  summary: 'Revoke an API key',
  description: 'It stops working at once, and stays in the list.',
  scope: 'keys:write',
  async handle(asking) {
    const { env, db, id, now } = asking;
    const key = await findKey(asking);
    refuseStronger(asking, key.scopes, 'revoke');
    const update = db
      .update(apiKeys)
      .set({ revokedAt: key.revokedAt ?? now })
      .where(eq(apiKeys.id, id));
    await commit(env, [update], webhooksRequiringKeys(asking));
  },
});

export const apiKeyOperations = [create, list, read, revoke];
