import type { Deletion } from '../../core/api/deletion.ts';
import { type AccessScope, grants } from '../../core/api/scopes.ts';
import type { PrincipalContext } from './context.ts';

type Kind = Deletion['effects'][number]['kind'];

const LISTED_WITH: Record<Kind, AccessScope> = {
  signingSecret: 'secrets:read',
  credential: 'secrets:read',
  dataSource: 'views:write',
  apiKey: 'keys:read',
  invitation: 'members:write',
  resetLink: 'members:write',
  member: 'members:read',
  account: 'members:write',
};

/** Runs each kind's query. Kinds without rows are left out. */
export async function viewDeletion(
  { principal }: PrincipalContext,
  queries: [Kind, PromiseLike<{ name: string }[]>][],
): Promise<Deletion> {
  const effects: Deletion['effects'] = [];
  for (const [kind, query] of queries) {
    const names = (await query).map(({ name }) => name).toSorted();
    const mayList = grants(principal.scopes, LISTED_WITH[kind]);
    if (names.length > 0) effects.push({ kind, count: names.length, names: mayList ? names : [] });
  }
  return { effects };
}
