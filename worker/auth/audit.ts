// The router passes every operation that changes something through here.
import type { AuditEntryView } from '../../core/api/audit.ts';
import { isRecord } from '../../core/api/patch.ts';
import { Refusal } from '../../core/errors.ts';
import { newId } from '../../core/ids.ts';
import { auditEntries } from '../../core/tables/accounts.ts';
import { actionOf, changedFields } from './audit-names.ts';
import type { RequestContext } from './context.ts';
import type { Principal } from './principal.ts';
import { locate, type Subject } from './subject.ts';

/** What the audit log needs to know of a route. */
interface Operation {
  route: string;
  scope: string;
  action?: string | null;
  status?: number;
}

interface Deed {
  operation: Operation;
  context: RequestContext;
  body: unknown;
  principal?: Principal;
  subject?: Subject;
}

export const isAudited = ({ route, scope, action }: Operation) =>
  !route.startsWith('GET ') && !scope.endsWith(':read') && action !== null;

const textIn = (result: unknown, field: string) =>
  isRecord(result) && typeof result[field] === 'string' ? result[field] : undefined;

/** What the request made, or else what it was about. */
async function targetOf({ operation, context, subject }: Deed, result: unknown) {
  const answeredId = textIn(result, 'id');
  const madeId = operation.status === 201 ? answeredId : undefined;
  const found = madeId ? await locate(context, madeId) : subject;
  const id = madeId ?? (context.id || subject?.id);
  const name = found ? found.settings.name : id === answeredId ? textIn(result, 'name') : undefined;
  return {
    target: id ? { id, name: name ?? null } : null,
    workspaceId: (found ?? subject)?.workspaceId ?? textIn(result, 'workspaceId') ?? null,
  };
}

async function record(deed: Deed, outcome: AuditEntryView['outcome'], result?: unknown) {
  const { operation, context, body, principal, subject } = deed;
  const {
    actor = principal?.actor,
    organizationIds = principal ? [principal.organizationId] : [],
    ...noted
  } = context.audit;
  if (!actor) return;
  const entry = {
    actor,
    action: operation.action ?? actionOf(operation.route),
    fields: operation.route.startsWith('PATCH ') ? changedFields(subject?.settings, body) : [],
    ...(await targetOf(deed, result)),
    ...noted,
    outcome,
    requestId: context.requestId,
    createdAt: context.now,
  };
  for (const organizationId of organizationIds) {
    const row = { ...entry, id: newId('aud', context.now), organizationId };
    const write = () => context.db.insert(auditEntries).values(row).onConflictDoNothing();
    await write().catch(write);
  }
}

/** The change stands by now, and its reply may hold a secret that is shown once, so a failure here is only logged. */
const recordOrLog: typeof record = (deed, ...rest) =>
  record(deed, ...rest).catch(() => {
    console.error(`The audit log missed ${deed.operation.route} in request ${deed.context.requestId}.`);
  });

export function audited(deed: Deed, handle: () => Promise<unknown>) {
  const work = handle().then(
    (result) => recordOrLog(deed, 'done', result).then(() => result),
    async (error: unknown) => {
      if (!(error instanceof Refusal) || error.code === 'unavailable') await recordOrLog(deed, 'unknown');
      throw error;
    },
  );
  // Hanging up between the change and its entry must not be a way to stay out of the log.
  deed.context.background.waitUntil(work.catch(() => {}));
  return work;
}
