// What belongs to a workspace out of the asker's reach does not exist.
import { eq } from 'drizzle-orm';
import { notFound } from '../../core/errors.ts';
import { dataSources, rowSends, views } from '../../core/tables/rows.ts';
import { webhooks, workspaces } from '../../core/tables/settings.ts';
import type { PrincipalContext } from '../auth/context.ts';
import { reaches } from '../auth/principal.ts';

export async function findSource({ db, principal }: PrincipalContext, id: string) {
  const [found] = await db
    .select({ source: dataSources, workspace: workspaces })
    .from(dataSources)
    .innerJoin(workspaces, eq(workspaces.id, dataSources.workspaceId))
    .where(eq(dataSources.id, id));
  if (!found || !reaches(principal, found.workspace)) throw notFound('data source');
  return found.source;
}

export async function findView({ db, principal }: PrincipalContext, id: string, what = 'view') {
  const [found] = await db
    .select({ view: views, source: dataSources, webhook: webhooks, workspace: workspaces })
    .from(views)
    .innerJoin(dataSources, eq(dataSources.id, views.dataSourceId))
    .innerJoin(webhooks, eq(webhooks.id, views.webhookId))
    .innerJoin(workspaces, eq(workspaces.id, views.workspaceId))
    .where(eq(views.id, id));
  if (!found || !reaches(principal, found.workspace)) throw notFound(what);
  return found;
}

export async function findSend(context: PrincipalContext) {
  const [send] = await context.db.select().from(rowSends).where(eq(rowSends.id, context.id));
  if (!send) throw notFound('row send');
  return { send, ...(await findView(context, send.viewId, 'row send')) };
}
