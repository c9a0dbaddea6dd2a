import { eq, inArray } from 'drizzle-orm';
import type { Me } from '../../core/api/account.ts';
import { isoTimeOrNull } from '../../core/api/common.ts';
import { users } from '../../core/tables/accounts.ts';
import { organizations } from '../../core/tables/settings.ts';
import { listOf } from '../database.ts';
import type { PrincipalContext } from './context.ts';
import { type Identity, type Standing, standingIn } from './identity.ts';
import { defaultWorkspace } from './reach.ts';

export const organizationIdsOf = ({ standings }: Identity) => standings.map(({ organizationId }) => organizationId);

export const organizationsOf = (identity: Identity) =>
  identity.kind === 'admin' ? undefined : inArray(organizations.id, listOf(organizationIdsOf(identity)));

const view = ({ role, scopes, workspaceIds }: Standing) => ({
  role,
  scopes: [...scopes],
  workspaceIds: workspaceIds && [...workspaceIds],
});

export async function describe(context: PrincipalContext): Promise<Me> {
  const { db, principal } = context;
  const { kind, actor, organizationId } = principal;
  const { id, name, email } = users;
  const [[user = null], rows, workspace] = await Promise.all([
    kind === 'user' ? db.select({ id, name, email }).from(users).where(eq(id, actor.id)) : [],
    db.select().from(organizations).where(organizationsOf(principal)).orderBy(organizations.createdAt),
    defaultWorkspace(context),
  ]);
  const order = organizationIdsOf(principal).toReversed();
  return {
    kind,
    user,
    key: kind === 'key' ? { id: actor.id, name: actor.name } : null,
    expiresAt: isoTimeOrNull(principal.expiresAt),
    organizationId,
    ...view(principal),
    defaultWorkspaceId: workspace?.id ?? null,
    organizations: rows
      .toSorted((a, b) => order.indexOf(b.id) - order.indexOf(a.id))
      .flatMap((row) => {
        const standing = standingIn(principal, row.id);
        return standing ? { id: row.id, name: row.name, ...view(standing) } : [];
      }),
  };
}
