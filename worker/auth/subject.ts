// What a request is about. That decides the organization in which it acts, and names the target in the audit log.
import { eq, type SQL, sql } from 'drizzle-orm';
import type { SQLiteColumn, SQLiteTable } from 'drizzle-orm/sqlite-core';
import { ORGANIZATION_HEADER } from '../../core/api/account.ts';
import { isRecord } from '../../core/api/patch.ts';
import { coversWorkspaces } from '../../core/api/scopes.ts';
import { notFound } from '../../core/errors.ts';
import { parseLedgerId } from '../../core/ids.ts';
import { links, members, users } from '../../core/tables/accounts.ts';
import { credentials, flowLinks } from '../../core/tables/flows.ts';
import { dataSources, rowSends, views } from '../../core/tables/rows.ts';
import {
  apiKeys,
  bulkJobs,
  destinations,
  organizations,
  signingSecrets,
  webhooks,
  workspaces,
} from '../../core/tables/settings.ts';
import type { RequestContext } from './context.ts';
import { type Identity, standingIn } from './identity.ts';
import type { Permission, Principal } from './principal.ts';

export interface Subject {
  id: string;
  organizationId: string;
  workspaceId: string | null;
  /** As the API shows them, with secrets masked. */
  settings: { name?: string };
}

type Value = SQL | SQLiteColumn;
type Kind = (id: string) => SQL;

const inOrganization =
  (table: SQLiteTable & { id: SQLiteColumn }, organizationId: Value, settings: Value): Kind =>
  (id) =>
    sql`SELECT ${organizationId} AS organizationId, NULL AS workspaceId, ${settings} AS settings
      FROM ${table} WHERE ${eq(table.id, id)}`;

const inWorkspaceWhere = (table: SQLiteTable, workspaceId: Value, settings: Value, where: SQL) =>
  sql`SELECT ${workspaces.organizationId} AS organizationId, ${workspaces.id} AS workspaceId, settings
    FROM (SELECT ${workspaceId} AS home, ${settings} AS settings FROM ${table} WHERE ${where})
    JOIN ${workspaces} ON ${workspaces.id} = home`;

const inWorkspace =
  (table: SQLiteTable & { id: SQLiteColumn }, workspaceId: Value, settings: Value): Kind =>
  (id) =>
    inWorkspaceWhere(table, workspaceId, settings, eq(table.id, id));

const named = (name: Value) => sql`json_object('name', ${name})`;

/** What a ledger holds goes by the name of its webhook. */
const inLedger =
  (kind: Parameters<typeof parseLedgerId>[0]): Kind =>
  (id) => {
    const holder = eq(webhooks.ledger, parseLedgerId(kind, id)?.ledger ?? '');
    return inWorkspaceWhere(webhooks, webhooks.workspaceId, named(sql`${webhooks.settings} ->> 'name'`), holder);
  };

const destinationsWorkspace = sql`(SELECT ${webhooks.workspaceId} FROM ${webhooks} WHERE ${webhooks.id} = ${destinations.webhookId})`;
const ofItsView = (value: Value) => sql`(SELECT ${value} FROM ${views} WHERE ${views.id} = ${rowSends.viewId})`;
const ofLinksSource = (
  value: Value,
) => sql`(SELECT ${value} FROM ${webhooks} JOIN ${workspaces} ON ${workspaces.id} = ${webhooks.workspaceId}
  WHERE ${webhooks.id} = ${flowLinks.sourceId})`;
const linksOrganization = ofLinksSource(workspaces.organizationId);
const linksSource = ofLinksSource(sql`${webhooks.settings} ->> 'name'`);
const workspaceSettings = sql`json_object('name', ${workspaces.name}, 'alertWebhookId', ${workspaces.alertWebhookId},
  'retention', json_object('eventDays', ${workspaces.eventDays}, 'deliveryDays', ${workspaces.deliveryDays}))`;
const memberSettings = sql`json_object('name', (SELECT ${users.email} FROM ${users} WHERE ${users.id} = ${members.userId}),
  'role', ${members.role}, 'workspaceIds', json(${members.workspaceIds}))`;

/** By the prefix of their ids. A kind that is missing here is looked for in the request's own organization alone. */
const KINDS = new Map<string, Kind>([
  ['org', inOrganization(organizations, organizations.id, named(organizations.name))],
  ['mem', inOrganization(members, members.organizationId, memberSettings)],
  ['inv', inOrganization(links, links.organizationId, named(links.email))],
  ['key', inOrganization(apiKeys, apiKeys.organizationId, named(apiKeys.name))],
  ['ws', inWorkspace(workspaces, workspaces.id, workspaceSettings)],
  ['wh', inWorkspace(webhooks, webhooks.workspaceId, webhooks.settings)],
  ['dst', inWorkspace(destinations, destinationsWorkspace, destinations.settings)],
  ['sec', inWorkspace(signingSecrets, signingSecrets.workspaceId, named(signingSecrets.name))],
  ['bulk', inWorkspace(bulkJobs, bulkJobs.workspaceId, named(sql`${bulkJobs.request} ->> 'action'`))],
  ['src', inWorkspace(dataSources, dataSources.workspaceId, named(dataSources.name))],
  ['view', inWorkspace(views, views.workspaceId, views.settings)],
  ['send', inWorkspace(rowSends, ofItsView(views.workspaceId), named(ofItsView(sql`${views.settings} ->> 'name'`)))],
  ['evt', inLedger('evt')],
  ['call', inLedger('call')],
  ['dlv', inLedger('dlv')],
  ['run', inLedger('run')],
  ['cred', inWorkspace(credentials, credentials.workspaceId, named(credentials.name))],
  ['lnk', inOrganization(flowLinks, linksOrganization, named(linksSource))],
]);

export async function locate({ db }: RequestContext, id: string): Promise<Subject | undefined> {
  const kind = KINDS.get(id.split('_', 1)[0] ?? '');
  if (!kind) return undefined;
  const [row] = await db.all<Omit<Subject, 'id' | 'settings'> & { settings: string }>(kind(id));
  return row && { ...row, id, settings: JSON.parse(row.settings) as Subject['settings'] };
}

/** The narrowest thing that a query, a body or the body's filter names. */
export function idNamedIn(query: unknown, body: unknown): string | undefined {
  const places = [query, body, isRecord(body) && body['filter']].filter(isRecord);
  return ['destinationId', 'webhookId', 'sourceId', 'dataSourceId', 'workspaceId']
    .flatMap((field) => places.map((place) => place[field]))
    .find((value) => typeof value === 'string');
}

/** The organization that the header names, or else the asker's first. */
async function chosenStanding(context: RequestContext, identity: Identity, needed: Permission) {
  const id = context.request.headers.get(ORGANIZATION_HEADER);
  if (!id) return identity.standings[0];
  const standing = standingIn(identity, id);
  if (standing && (identity.kind !== 'admin' || (await locate(context, id))?.organizationId === id)) return standing;
  // A browser that remembers an organization which it has lost must still learn who it is, and sign out.
  if (needed === 'any' || needed === 'user') return identity.standings[0];
  throw notFound('organization');
}

/** A subject out of the asker's reach counts as none, so that it is refused just like one that does not exist. */
export async function situate(
  context: RequestContext,
  identity: Identity,
  needed: Permission,
  id: string | undefined,
): Promise<{ principal: Principal; subject?: Subject }> {
  const subject = id ? await locate(context, id) : undefined;
  const standing = subject && standingIn(identity, subject.organizationId);
  if (standing && coversWorkspaces(standing, subject.workspaceId ? [subject.workspaceId] : [])) {
    return { principal: { ...identity, ...standing }, subject };
  }
  return { principal: { ...identity, ...(await chosenStanding(context, identity, needed)) } };
}
