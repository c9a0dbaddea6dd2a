import { and, eq, gte, inArray, lt, or, sql } from 'drizzle-orm';
import { auditEntrySchema, type AuditEntryView, auditQuery } from '../../../core/api/audit.ts';
import { isoTime, pageOf } from '../../../core/api/common.ts';
import { accountLimits } from '../../../core/limits.ts';
import { auditEntries as entries } from '../../../core/tables/accounts.ts';
import { listOf } from '../../database.ts';
import { findWorkspace } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';

function view(row: typeof entries.$inferSelect): AuditEntryView {
  const { id, actor, action, target, workspaceId, fields, detail, outcome, requestId } = row;
  return {
    id,
    actor,
    action,
    target,
    workspaceId,
    fields,
    detail,
    outcome,
    requestId,
    createdAt: isoTime(row.createdAt),
  };
}

const byActor = (id: string) => sql`${entries.actor} ->> 'id' = ${id}`;

const list = operation({
  route: 'GET /audit-log',
  summary: 'List who changed what',
  description: `Entries are kept for ${accountLimits.auditLogDays} days.`,
  scope: 'audit:read',
  query: auditQuery,
  response: pageOf(auditEntrySchema),
  async handle(context) {
    const { organizationId, workspaceIds, actor } = context.principal;
    const { workspaceId, actorId, targetId, action, from, to } = context.query;
    const workspace = workspaceId && (await findWorkspace(context, workspaceId));
    const ownOutsideWorkspaces = and(sql`${entries.workspaceId} IS NULL`, byActor(actor.id));
    const where = and(
      eq(entries.organizationId, organizationId),
      workspaceIds ? or(inArray(entries.workspaceId, listOf(workspaceIds)), ownOutsideWorkspaces) : undefined,
      workspace ? eq(entries.workspaceId, workspace.id) : undefined,
      actorId ? byActor(actorId) : undefined,
      targetId ? sql`${entries.target} ->> 'id' = ${targetId}` : undefined,
      action ? sql`instr(${entries.action} || '.', ${`${action}.`}) = 1` : undefined,
      from === undefined ? undefined : gte(entries.createdAt, from),
      to === undefined ? undefined : lt(entries.createdAt, to),
    );
    const page = await newestFirst(context, entries, where);
    return { ...page, data: page.data.map(view) };
  },
});

export const auditLogOperations = [list];
