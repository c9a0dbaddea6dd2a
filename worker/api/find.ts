// Looks things up for a principal. What belongs to another organization, or a workspace beyond its own, does not exist.
import { and, eq, type SQL } from 'drizzle-orm';
import type { SQLiteColumn, SQLiteTable } from 'drizzle-orm/sqlite-core';
import { invalidInput, notFound, Refusal } from '../../core/errors.ts';
import { parseLedgerId } from '../../core/ids.ts';
import { destinations, webhooks, workspaces } from '../../core/tables/settings.ts';
import type { PrincipalContext } from '../auth/context.ts';
import { permits, reaches, requireScope } from '../auth/principal.ts';
import { firstWorkspace, isInReach } from '../auth/reach.ts';
import { askLedger } from '../ledgers.ts';
import { rebuildWebhook } from '../log/rebuild.ts';

export const findWorkspace = async (context: PrincipalContext, id: string | undefined) =>
  present(await firstWorkspace(context, id === undefined ? undefined : eq(workspaces.id, id)), 'workspace');

/** The row whose id is in the path, of a table whose rows belong to a workspace. */
export async function findInWorkspace<Table extends SQLiteTable & Record<'id' | 'workspaceId', SQLiteColumn>>(
  context: PrincipalContext,
  table: Table,
  what: string,
): Promise<Table['$inferSelect']> {
  const [row] = await context.db
    .select()
    .from(table as SQLiteTable)
    .where(and(eq(table.id, context.id), isInReach(context, table.workspaceId)));
  return present(row, what);
}

async function findWebhookWhere({ db, principal }: PrincipalContext, where: SQL, what: string) {
  const [row] = await db
    .select({ webhook: webhooks, workspace: workspaces })
    .from(webhooks)
    .innerJoin(workspaces, eq(workspaces.id, webhooks.workspaceId))
    .where(and(where, eq(webhooks.deleted, false)));
  if (!row || !reaches(principal, row.workspace)) throw notFound(what);
  return row;
}

const findAnyWebhook = (context: PrincipalContext, id: string) =>
  findWebhookWhere(context, eq(webhooks.id, id), 'webhook');

/** A view's webhook can be read like any other, and only its view changes or fires it. */
export async function findWebhook(context: PrincipalContext, id: string) {
  const found = await findAnyWebhook(context, id);
  if (!found.webhook.ofView || context.request.method === 'GET') return found;
  throw new Refusal('conflict', 'This webhook belongs to a view, and is changed only through /views.');
}

export async function findDestination(context: PrincipalContext, id: string) {
  const [destination] = await context.db.select().from(destinations).where(eq(destinations.id, id));
  if (!destination) throw notFound('destination');
  return { destination, ...(await findWebhookWhere(context, eq(webhooks.id, destination.webhookId), 'destination')) };
}

const KINDS = { evt: 'event', call: 'call', dlv: 'delivery', run: 'run' };

/** Resolves the id of something that a ledger holds. The id grants nothing: its webhook must be within reach. */
export async function findInLedger(context: PrincipalContext, kind: keyof typeof KINDS, id = context.id) {
  const ref = parseLedgerId(kind, id);
  if (!ref) throw notFound(KINDS[kind]);
  const found = await findWebhookWhere(context, eq(webhooks.ledger, ref.ledger), KINDS[kind]);
  // A view's events are rows of a database, and replies and reasons may quote them.
  if (found.webhook.ofView) requireScope(context.principal, 'rows:read');
  return { ...ref, ...found };
}

interface Narrowing {
  workspaceId?: string;
  webhookId?: string;
  destinationId?: string;
}

/** The part of the log that a filter means. One webhook's part is brought up to date first. */
export async function findLog<Filter extends Narrowing>(context: PrincipalContext, given: Filter) {
  const filter = permits(context.principal, 'rows:read') ? given : { ...given, withoutRowSends: true };
  const { workspaceId, webhookId, destinationId } = filter;
  const found = destinationId
    ? await findDestination(context, destinationId)
    : webhookId && (await findAnyWebhook(context, webhookId));
  if (!found) return { workspace: await findWorkspace(context, workspaceId), filter };

  const { webhook, workspace } = found;
  if (webhookId && webhookId !== webhook.id)
    throw invalidInput([{ path: 'destinationId', message: 'is not of that webhook' }]);
  if (workspaceId && workspaceId !== workspace.id) throw notFound('webhook in that workspace');
  if (webhook.logRebuild === null) await askLedger(context.env, webhook.ledger, (ledger) => ledger.catchUpLog());
  else await rebuildWebhook(context.env, webhook);
  return { workspace, filter: { ...filter, webhookId: webhook.id } };
}

/** Gives the value, or refuses with a 404. */
export function present<T>(value: T | undefined | null, what: string): T {
  if (value === undefined || value === null) throw notFound(what);
  return value;
}
