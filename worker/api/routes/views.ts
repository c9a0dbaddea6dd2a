import { and, eq, inArray, isNull } from 'drizzle-orm';
import { isoTime, pageOf, pageQuery, workspaceField } from '../../../core/api/common.ts';
import { destinationViewSchema } from '../../../core/api/destination.ts';
import { applyPatch } from '../../../core/api/patch.ts';
import { unfinishedSendStatuses } from '../../../core/api/row-send.ts';
import { validate } from '../../../core/api/validate.ts';
import { newViewSchema, type View, viewSchema, viewSettingsSchema } from '../../../core/api/view.ts';
import { webhookSchema } from '../../../core/api/webhook.ts';
import { invalidInput, Refusal } from '../../../core/errors.ts';
import { newId } from '../../../core/ids.ts';
import { rowLimits } from '../../../core/limits.ts';
import { newRowDestinationSchema, rowDestinationProblems } from '../../../core/rows/destinations.ts';
import { RowQuery } from '../../../core/rows/query.ts';
import { rowSends, type ViewRow, views } from '../../../core/tables/rows.ts';
import { destinations, webhooks } from '../../../core/tables/settings.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { listOf } from '../../database.ts';
import type { Env } from '../../env.ts';
import { newAddress } from '../../ingress/tokens.ts';
import { findSource, findView } from '../../rows/find.ts';
import { namedTable, type Source, withSource } from '../../rows/sources.ts';
import { commit } from '../../settings/publish.ts';
import { sealWebhook } from '../../settings/stored.ts';
import { findWorkspace, present } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';
import { checkRevision, withoutLostUpdate } from '../revisions.ts';
import { addDestination } from '../services/destinations.ts';
import { forceQuery, refuseIfAny, refuseIfUndelivered } from '../settings-checks.ts';
import { viewWebhooks } from '../webhook-views.ts';

async function showAll(context: PrincipalContext, rows: ViewRow[]): Promise<View[]> {
  const theirs = inArray(webhooks.id, listOf(rows.map(({ webhookId }) => webhookId)));
  const shown = await viewWebhooks(context, await context.db.select().from(webhooks).where(theirs));
  return rows.map(({ settings, createdAt, updatedAt, ...row }) => ({
    ...row,
    ...settings,
    destinations: shown.find(({ id }) => id === row.webhookId)?.destinations ?? [],
    createdAt: isoTime(createdAt),
    updatedAt: isoTime(updatedAt),
  }));
}

const show = async (context: PrincipalContext, row: ViewRow) => present((await showAll(context, [row]))[0], 'view');

const webhookNamed = (env: Env, name: string) => sealWebhook(env, webhookSchema.parse({ name, publicUrl: false }));

type Wanted = Omit<ReturnType<typeof newViewSchema.parse>, 'dataSourceId'>;

/** Tries the view on its table, so that one which cannot be shown is never saved. */
const triedOnTable = (env: Env, source: Source, { name, columns, filter, sort, ...named }: Wanted) =>
  withSource(env, source, async (reader) => {
    const table = await namedTable(reader, source, named);
    const settings = { name, columns: columns ?? table.columns.map((column) => column.name), filter, sort };
    if (settings.columns.length > rowLimits.columns) {
      throw invalidInput([
        { path: 'columns', message: `must name at most ${rowLimits.columns} of the table's columns` },
      ]);
    }
    await reader.read(new RowQuery(reader.dialect, table, settings).count(0));
    return { schema: table.schema, table: table.name, settings };
  });

const create = operation({
  route: 'POST /views',
  summary: 'Create a view of a table',
  scope: 'views:write',
  body: newViewSchema,
  response: viewSchema,
  status: 201,
  async handle(context) {
    const { env, db, body, origin, now } = context;
    const source = await findSource(context, body.dataSourceId);
    const shared = { workspaceId: source.workspaceId, createdAt: now, updatedAt: now };
    const webhookId = newId('wh', now);
    const ids = { id: newId('view', now), dataSourceId: source.id, webhookId };
    const row = { ...ids, ...(await triedOnTable(env, source, body)), revision: 1, ...shared };
    const address = await newAddress(env, origin);
    const webhook = { id: webhookId, ofView: true, ...address, ...(await webhookNamed(env, body.name)), ...shared };
    await commit(env, [db.insert(webhooks).values(webhook), db.insert(views).values(row)], eq(webhooks.id, webhookId));
    return show(context, row);
  },
});

const list = operation({
  route: 'GET /views',
  summary: 'List views',
  scope: 'rows:read',
  query: pageQuery.extend(workspaceField),
  response: pageOf(viewSchema),
  async handle(context) {
    const workspace = await findWorkspace(context, context.query.workspaceId);
    const page = await newestFirst(context, views, eq(views.workspaceId, workspace.id));
    return { ...page, data: await showAll(context, page.data) };
  },
});

const read = operation({
  route: 'GET /views/{id}',
  summary: 'Read a view with its destinations',
  scope: 'rows:read',
  response: viewSchema,
  handle: async (context) => show(context, (await findView(context, context.id)).view),
});

const update = operation({
  route: 'PATCH /views/{id}',
  summary: "Change a view's name, columns, filter or sort",
  scope: 'views:write',
  patches: viewSettingsSchema,
  response: viewSchema,
  async handle(context) {
    const { env, db, id, body, now } = context;
    const row = await withoutLostUpdate(async () => {
      const { view, source } = await findView(context, id);
      checkRevision(context, view.revision);
      const settings = validate(viewSettingsSchema, applyPatch(view.settings, body));
      await triedOnTable(env, source, { ...settings, table: view.table, schema: view.schema });
      const unchanged = and(eq(views.id, id), eq(views.revision, view.revision));
      const changes = { settings, revision: view.revision + 1, updatedAt: now };
      const rename = db
        .update(webhooks)
        .set(await webhookNamed(env, settings.name))
        .where(inArray(webhooks.id, db.select({ id: views.webhookId }).from(views).where(unchanged)));
      const [, [saved]] = await commit(
        env,
        [rename, db.update(views).set(changes).where(unchanged).returning()],
        eq(webhooks.id, view.webhookId),
      );
      return saved;
    });
    return show(context, row);
  },
});

const remove = operation({
  route: 'DELETE /views/{id}',
  summary: 'Delete a view with its destinations and its log',
  scope: 'views:write',
  query: forceQuery,
  async handle(context) {
    const { env, db, id, query } = context;
    const { webhook } = await findView(context, id);
    const itsSends = eq(rowSends.viewId, id);
    if (!query.force) {
      const unsent = and(itsSends, inArray(rowSends.status, unfinishedSendStatuses), isNull(rowSends.eventSeq));
      if (await db.$count(rowSends, unsent)) {
        throw new Refusal('undelivered_events', 'A send is under way. Wait for it, or add ?force=true.');
      }
      await refuseIfUndelivered(context, webhook.ledger);
    }
    const itsWebhook = eq(webhooks.id, webhook.id);
    await commit(
      env,
      [
        db.delete(rowSends).where(itsSends),
        db.delete(views).where(eq(views.id, id)),
        db.delete(destinations).where(eq(destinations.webhookId, webhook.id)),
        db.update(webhooks).set({ deleted: true }).where(itsWebhook),
      ],
      itsWebhook,
    );
  },
});

const createDestination = operation({
  route: 'POST /views/{id}/destinations',
  summary: 'Add a destination to a view',
  description:
    'It starts with `Postern-Signature`, a 30 s timeout, and retries after 1 s and 4 s on 5xx, 429 or no answer. ' +
    'It has no circuit and no auto-recovery. The reply holds its `signingSecret`, this once.',
  scope: 'webhooks:write',
  body: newRowDestinationSchema,
  response: destinationViewSchema,
  status: 201,
  async handle(context) {
    const { webhook } = await findView(context, context.id);
    refuseIfAny(rowDestinationProblems(context.body));
    return addDestination(context, webhook, context.body);
  },
});

export const viewOperations = [create, list, read, update, remove, createDestination];
