import { and, eq, gt, isNotNull, isNull, not, sql } from 'drizzle-orm';
import { isoTime, pageOf, pageQuery } from '../../../core/api/common.ts';
import { deletionSchema } from '../../../core/api/deletion.ts';
import { applyPatch } from '../../../core/api/patch.ts';
import { validate } from '../../../core/api/validate.ts';
import {
  type Workspace,
  workspaceSchema,
  type WorkspaceView,
  workspaceViewSchema,
} from '../../../core/api/workspace.ts';
import { invalidInput, Refusal } from '../../../core/errors.ts';
import { newId } from '../../../core/ids.ts';
import { links, members, users } from '../../../core/tables/accounts.ts';
import { credentials } from '../../../core/tables/flows.ts';
import { dataSources } from '../../../core/tables/rows.ts';
import {
  apiKeys,
  bulkJobs,
  signingSecrets,
  webhooks,
  type WorkspaceRow,
  workspaces,
} from '../../../core/tables/settings.ts';
import { DAY_MS } from '../../../core/units.ts';
import { anyRow, commitProvided } from '../../auth/conditions.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { viewDeletion } from '../../auth/deletion.ts';
import { itemsOf, webhooksRequiringKeys, workspacesInReach } from '../../auth/reach.ts';
import { commit } from '../../settings/publish.ts';
import { findWorkspace, present } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';

const settingsOf = ({ name, eventDays, deliveryDays, alertWebhookId }: WorkspaceRow): Workspace => ({
  name,
  retention: { eventDays, deliveryDays },
  alertWebhookId,
});

function view(row: WorkspaceRow): WorkspaceView {
  const { id, organizationId, isDefault } = row;
  return { id, organizationId, isDefault, ...settingsOf(row), createdAt: isoTime(row.createdAt) };
}

const create = operation({
  route: 'POST /workspaces',
  summary: 'Create a workspace',
  scope: 'workspaces:write',
  body: workspaceSchema.omit({ alertWebhookId: true }),
  response: workspaceViewSchema,
  status: 201,
  async handle({ db, principal: { organizationId, workspaceIds }, body: { name, retention }, now }) {
    if (workspaceIds) throw new Refusal('forbidden', 'You are limited to some workspaces, so you cannot create one.');
    const values = { id: newId('ws', now), organizationId, name, ...retention, createdAt: now };
    return view(present((await db.insert(workspaces).values(values).returning())[0], 'workspace'));
  },
});

const list = operation({
  route: 'GET /workspaces',
  summary: 'List workspaces',
  scope: 'workspaces:read',
  query: pageQuery,
  response: pageOf(workspaceViewSchema),
  async handle(context) {
    const page = await newestFirst(context, workspaces, workspacesInReach(context.principal));
    return { ...page, data: page.data.map(view) };
  },
});

const read = operation({
  route: 'GET /workspaces/{id}',
  summary: 'Read a workspace',
  scope: 'workspaces:read',
  response: workspaceViewSchema,
  handle: async (context) => view(await findWorkspace(context, context.id)),
});

const update = operation({
  route: 'PATCH /workspaces/{id}',
  summary: "Change a workspace's name, retention or alert webhook",
  scope: 'workspaces:write',
  patches: workspaceSchema,
  response: workspaceViewSchema,
  async handle(context) {
    const { env, db, id, body, now } = context;
    const current = await findWorkspace(context, id);
    const { name, retention, alertWebhookId } = validate(workspaceSchema, applyPatch(settingsOf(current), body));
    const itsWebhooks = and(eq(webhooks.workspaceId, id), eq(webhooks.deleted, false));
    if (
      alertWebhookId !== null &&
      !(await db.$count(webhooks, and(itsWebhooks, eq(webhooks.ofView, false), eq(webhooks.id, alertWebhookId))))
    ) {
      throw invalidInput([{ path: 'alertWebhookId', message: 'is not the id of a webhook in this workspace' }]);
    }
    const expiredBefore = Math.max(current.expiredBefore, now - current.eventDays * DAY_MS);
    // Only what the request names is written, so that two changes at once both hold.
    const changes = {
      ...('name' in body && { name }),
      ...('retention' in body && retention),
      ...('alertWebhookId' in body && { alertWebhookId }),
      expiredBefore,
    };
    const [[row]] = await commit(
      env,
      [db.update(workspaces).set(changes).where(eq(workspaces.id, id)).returning()],
      itsWebhooks,
    );
    return view(present(row, 'workspace'));
  },
});

/** A list that is left empty reaches nothing. Such a member can be given another workspace, and a key or a link ends. */
function dropFromLists({ db, id, principal, now }: PrincipalContext) {
  const ours = (table: typeof members | typeof apiKeys | typeof links) =>
    eq(table.organizationId, principal.organizationId);
  return [
    ...[members, apiKeys, links].map((table) =>
      db
        .update(table)
        .set({ workspaceIds: itemsOf(table.workspaceIds, sql`value != ${id}`) })
        .where(and(ours(table), isNotNull(table.workspaceIds))),
    ),
    db
      .update(apiKeys)
      .set({ revokedAt: now })
      .where(and(ours(apiKeys), isNull(apiKeys.revokedAt), eq(apiKeys.workspaceIds, []))),
    db.delete(links).where(and(ours(links), eq(links.kind, 'invite'), eq(links.workspaceIds, []))),
  ];
}

const hasWebhooks = () => new Refusal('conflict', 'Delete its webhooks and views first.');

async function refuseDefault(context: PrincipalContext) {
  if ((await findWorkspace(context, context.id)).isDefault) {
    throw new Refusal('conflict', 'The default workspace cannot be deleted.');
  }
}

const previewRemoval = operation({
  route: 'GET /workspaces/{id}/deletion',
  summary: 'List what would go with a workspace',
  description: 'It is a 409 if the workspace cannot be deleted.',
  scope: 'workspaces:write',
  response: deletionSchema,
  async handle(context) {
    const { db, id, now } = context;
    await refuseDefault(context);
    if (await db.$count(webhooks, eq(webhooks.workspaceId, id))) throw hasWebhooks();
    const own = (table: typeof signingSecrets | typeof credentials | typeof dataSources) =>
      db.select({ name: table.name }).from(table).where(eq(table.workspaceId, id));
    const itsKeys = and(eq(apiKeys.workspaceIds, [id]), isNull(apiKeys.revokedAt));
    const itsInvitations = and(eq(links.workspaceIds, [id]), eq(links.kind, 'invite'), gt(links.expiresAt, now));
    const people = db.select({ name: users.email }).from(members).innerJoin(users, eq(users.id, members.userId));
    return viewDeletion(context, [
      ['signingSecret', own(signingSecrets)],
      ['credential', own(credentials)],
      ['dataSource', own(dataSources)],
      ['apiKey', db.select({ name: apiKeys.name }).from(apiKeys).where(itsKeys)],
      ['invitation', db.select({ name: links.email }).from(links).where(itsInvitations)],
      ['member', people.where(eq(members.workspaceIds, [id]))],
    ]);
  },
});

const remove = operation({
  route: 'DELETE /workspaces/{id}',
  summary: 'Delete a workspace that has no webhooks',
  description:
    'Its signing secrets, credentials and data sources go with it. Keys and invitations that were limited to it alone are revoked.',
  scope: 'workspaces:write',
  async handle(context) {
    const { db, id } = context;
    await refuseDefault(context);
    await commitProvided(context, {
      conditions: [[not(anyRow(webhooks, eq(webhooks.workspaceId, id))), hasWebhooks()]],
      statements: [
        ...[signingSecrets, credentials, dataSources, bulkJobs].map((table) =>
          db.delete(table).where(eq(table.workspaceId, id)),
        ),
        ...dropFromLists(context),
        db.delete(workspaces).where(eq(workspaces.id, id)),
      ],
      touched: webhooksRequiringKeys(context),
    });
  },
});

export const workspaceOperations = [create, list, read, update, previewRemoval, remove];
