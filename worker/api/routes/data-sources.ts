import { eq } from 'drizzle-orm';
import { z } from 'zod';
import { isoTime, pageOf, pageQuery, workspaceField } from '../../../core/api/common.ts';
import {
  columnSchema,
  type DataSource,
  dataSourcePatchSchema,
  dataSourceSchema,
  newDataSourceSchema,
  tableNameSchema,
} from '../../../core/api/data-source.ts';
import { tableFields } from '../../../core/api/view.ts';
import { invalidInput, Refusal } from '../../../core/errors.ts';
import { newId } from '../../../core/ids.ts';
import { badConnectionString, parseConnectionString } from '../../../core/rows/connection-string.ts';
import { MASK } from '../../../core/secrets/mask.ts';
import { type DataSourceRow, dataSources, views } from '../../../core/tables/rows.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { grantedBindings } from '../../rows/d1.ts';
import { findSource } from '../../rows/find.ts';
import { listTables, namedTable, type Source, viewColumns, withSource } from '../../rows/sources.ts';
import { seal } from '../../settings/seal.ts';
import { findWorkspace, present } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';

function view({ id, workspaceId, name, place, createdAt, updatedAt }: DataSourceRow): DataSource {
  return { id, workspaceId, name, ...place, createdAt: isoTime(createdAt), updatedAt: isoTime(updatedAt) };
}

function placeOf({ connectionString, binding = '' }: { connectionString?: string; binding?: string }) {
  if (connectionString === undefined) return { place: { type: 'd1', binding }, password: '' } as const;
  const { password, ...address } = parseConnectionString(connectionString);
  return { place: { type: 'postgres', ...address, connectionString: MASK }, password } as const;
}

/** A source is saved only once it has answered. */
async function connected(
  { env }: PrincipalContext,
  workspaceId: string,
  given: Parameters<typeof placeOf>[0],
): Promise<Source> {
  const { place, password } = placeOf(given);
  const source = { workspaceId, place, sealed: await seal(env, password) };
  await withSource(env, source, listTables).catch((error: unknown) => {
    const path = place.type === 'd1' ? 'binding' : 'connectionString';
    throw error instanceof Refusal ? invalidInput([{ path, message: error.message }]) : error;
  });
  return source;
}

const create = operation({
  route: 'POST /data-sources',
  summary: 'Connect a database',
  description: 'It is saved only if it answers.',
  scope: 'views:write',
  body: newDataSourceSchema,
  response: dataSourceSchema,
  status: 201,
  async handle(context) {
    const { db, body, now } = context;
    const source = await connected(context, (await findWorkspace(context, body.workspaceId)).id, body);
    const row = { id: newId('src', now), name: body.name, ...source, createdAt: now, updatedAt: now };
    await db.insert(dataSources).values(row);
    return view(row);
  },
});

const list = operation({
  route: 'GET /data-sources',
  summary: 'List data sources',
  scope: 'views:write',
  query: pageQuery.extend(workspaceField),
  response: pageOf(dataSourceSchema),
  async handle(context) {
    const workspace = await findWorkspace(context, context.query.workspaceId);
    const page = await newestFirst(context, dataSources, eq(dataSources.workspaceId, workspace.id));
    return { ...page, data: page.data.map(view) };
  },
});

const bindings = operation({
  route: 'GET /d1-bindings',
  summary: 'List the D1 databases that the operator has granted to a workspace',
  scope: 'views:write',
  query: z.strictObject(workspaceField),
  response: pageOf(z.object({ binding: z.string() })),
  async handle(context) {
    const workspace = await findWorkspace(context, context.query.workspaceId);
    return { data: grantedBindings(context.env, workspace.id).map((binding) => ({ binding })), nextCursor: null };
  },
});

const read = operation({
  route: 'GET /data-sources/{id}',
  summary: 'Read a data source',
  scope: 'views:write',
  response: dataSourceSchema,
  handle: async (context) => view(await findSource(context, context.id)),
});

const update = operation({
  route: 'PATCH /data-sources/{id}',
  summary: "Change a data source's name or connection string",
  scope: 'views:write',
  body: dataSourcePatchSchema,
  response: dataSourceSchema,
  async handle(context) {
    const { db, id, now } = context;
    const { name, connectionString = MASK } = context.body;
    const { workspaceId, place } = await findSource(context, id);
    const moves = connectionString !== MASK;
    if (moves && place.type === 'd1') throw badConnectionString('does not apply to a D1 database');
    const changes = {
      name,
      ...(moves && (await connected(context, workspaceId, { connectionString }))),
      updatedAt: now,
    };
    const [row] = await db.update(dataSources).set(changes).where(eq(dataSources.id, id)).returning();
    return view(present(row, 'data source'));
  },
});

const remove = operation({
  route: 'DELETE /data-sources/{id}',
  summary: 'Delete a data source that has no views',
  scope: 'views:write',
  async handle(context) {
    const { db, id } = context;
    await findSource(context, id);
    if (await db.$count(views, eq(views.dataSourceId, id))) throw new Refusal('conflict', 'Delete its views first.');
    await db.delete(dataSources).where(eq(dataSources.id, id));
  },
});

const tables = operation({
  route: 'GET /data-sources/{id}/tables',
  summary: 'List the tables that a data source may read',
  scope: 'views:write',
  response: pageOf(tableNameSchema),
  async handle(context) {
    return { data: await withSource(context.env, await findSource(context, context.id), listTables), nextCursor: null };
  },
});

const columns = operation({
  route: 'GET /data-sources/{id}/columns',
  summary: "List a table's columns",
  scope: 'views:write',
  query: z.strictObject(tableFields),
  response: pageOf(columnSchema),
  async handle(context) {
    const source = await findSource(context, context.id);
    const table = await withSource(context.env, source, (reader) => namedTable(reader, source, context.query));
    return { data: viewColumns(table, table.columns), nextCursor: null };
  },
});

export const dataSourceOperations = [create, list, bindings, read, update, remove, tables, columns];
