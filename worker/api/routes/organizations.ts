import { eq, inArray } from 'drizzle-orm';
import { isoTime, pageOf, pageQuery } from '../../../core/api/common.ts';
import { organizationPatchSchema, organizationSchema, organizationViewSchema } from '../../../core/api/organization.ts';
import { notFound, Refusal } from '../../../core/errors.ts';
import { newId } from '../../../core/ids.ts';
import { members } from '../../../core/tables/accounts.ts';
import { organizations, webhooks, workspaces } from '../../../core/tables/settings.ts';
import { organizationsOf } from '../../auth/me.ts';
import { commit } from '../../settings/publish.ts';
import { present } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';

const view = (row: typeof organizations.$inferSelect) => ({ ...row, createdAt: isoTime(row.createdAt) });

const create = operation({
  route: 'POST /organizations',
  summary: 'Create an organization with its default workspace',
  description: "An owner of any organization can, and owns the new one too. The admin key's has no members yet.",
  scope: 'any',
  body: organizationSchema,
  response: organizationViewSchema,
  status: 201,
  async handle({ db, principal: { standings, userId }, body, audit, now }) {
    // Or else every viewer could run webhooks of their own at the installation's expense.
    if (!standings.some(({ role }) => role === 'owner')) {
      throw new Refusal('forbidden', 'Only an owner or the admin key can create an organization.');
    }
    const row = { id: newId('org', now), ...body, createdAt: now };
    const its = { organizationId: row.id, createdAt: now };
    audit.organizationIds = [row.id];
    await db.batch([
      db.insert(organizations).values(row),
      db.insert(workspaces).values({ ...its, id: newId('ws', now), name: 'Default', isDefault: true }),
      ...(userId ? [db.insert(members).values({ ...its, id: newId('mem', now), userId, role: 'owner' })] : []),
    ]);
    return view(row);
  },
});

const list = operation({
  route: 'GET /organizations',
  summary: 'List your organizations',
  scope: 'any',
  query: pageQuery,
  response: pageOf(organizationViewSchema),
  async handle(context) {
    const page = await newestFirst(context, organizations, organizationsOf(context.principal));
    return { ...page, data: page.data.map(view) };
  },
});

const update = operation({
  route: 'PATCH /organizations/{id}',
  summary: "Change an organization's name or preset",
  scope: 'organization:write',
  body: organizationPatchSchema,
  response: organizationViewSchema,
  async handle({ env, db, id, principal, body }) {
    if (id !== principal.organizationId) throw notFound('organization');
    const change = db
      .update(organizations)
      .set({ id, ...body })
      .where(eq(organizations.id, id))
      .returning();
    const itsWorkspaces = db.select({ id: workspaces.id }).from(workspaces).where(eq(workspaces.organizationId, id));
    const [[row]] = await commit(env, [change], body.preset && inArray(webhooks.workspaceId, itsWorkspaces));
    return view(present(row, 'organization'));
  },
});

export const organizationOperations = [create, list, update];
