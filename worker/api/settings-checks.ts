// Checks on save that need more than the settings themselves.
import { and, eq, inArray } from 'drizzle-orm';
import { z } from 'zod';
import { formatDeliveryCount } from '../../core/api/delivery-count.ts';
import { urlsOf } from '../../core/api/destination-patch.ts';
import type { Destination } from '../../core/api/destination.ts';
import type { replaySchema } from '../../core/api/event.ts';
import { unknownIds } from '../../core/api/validate.ts';
import type { Webhook } from '../../core/api/webhook.ts';
import { type FieldProblem, invalidInput, Refusal } from '../../core/errors.ts';
import { providerNamed } from '../../core/providers/index.ts';
import { optionsOf, secretSlots } from '../../core/providers/verification.ts';
import { apiKeys, signingSecrets, type WorkspaceRow } from '../../core/tables/settings.ts';
import type { PrincipalContext } from '../auth/context.ts';
import { listOf } from '../database.ts';
import { askLedger } from '../ledgers.ts';
import { addressProblem } from '../outbound/client.ts';
import { unseal } from '../settings/seal.ts';

export function refuseIfAny(problems: FieldProblem[]) {
  if (problems.length > 0) throw invalidInput(problems);
}

export function refuseIfNothingToReplay({ destinationIds, runFlow }: z.output<typeof replaySchema>) {
  if (destinationIds?.length === 0 && !runFlow)
    refuseIfAny([{ path: 'destinationIds', message: 'must name a destination, unless runFlow is true' }]);
}

/** URLs that were there `before` are left alone, so that a destination gone bad can still be paused or mended. */
export async function addressProblems(
  { env }: PrincipalContext,
  destination: Destination,
  before?: Destination,
  prefix = '',
) {
  const known = new Set(before && urlsOf(before).map(([, url]) => url));
  const problems: FieldProblem[] = [];
  for (const [path, url] of urlsOf(destination)) {
    const message = known.has(url) ? undefined : await addressProblem(env, url);
    if (message) problems.push({ path: prefix + path, message });
  }
  return problems;
}

async function keyProblems({ db }: PrincipalContext, workspace: WorkspaceRow, { allowedApiKeyIds: ids }: Webhook) {
  if (ids.length === 0) return [];
  const ours = and(eq(apiKeys.organizationId, workspace.organizationId), inArray(apiKeys.id, listOf(ids)));
  const known = await db.select({ id: apiKeys.id }).from(apiKeys).where(ours);
  return unknownIds('allowedApiKeyIds', ids, known, 'is not the id of an API key of this organization');
}

async function namedSecretProblems({ env, db }: PrincipalContext, workspace: WorkspaceRow, { verification }: Webhook) {
  const problems: FieldProblem[] = [];
  for (const [, named] of secretSlots) {
    const id = verification?.[named];
    if (!verification || typeof id !== 'string') continue;
    const ours = and(eq(signingSecrets.workspaceId, workspace.id), eq(signingSecrets.id, id));
    const [row] = await db.select().from(signingSecrets).where(ours);
    const message = row
      ? providerNamed(verification.provider).secretProblem?.(await unseal(env, row.sealed), optionsOf(verification))
      : 'is not the id of a signing secret in this workspace';
    if (message) problems.push({ path: `verification.${named}`, message });
  }
  return problems;
}

function headerConflicts({ requireApiKey, verification }: Webhook): FieldProblem[] {
  const own = verification && providerNamed(verification.provider).credentials?.(optionsOf(verification)).headers;
  if (!requireApiKey || !own?.some((name) => name.toLowerCase() === 'authorization')) return [];
  return [
    { path: 'requireApiKey', message: 'cannot be on while the verification also reads the Authorization header' },
  ];
}

export const referenceProblems = async (context: PrincipalContext, workspace: WorkspaceRow, webhook: Webhook) => [
  ...headerConflicts(webhook),
  ...(await keyProblems(context, workspace, webhook)),
  ...(await namedSecretProblems(context, workspace, webhook)),
];

export const forceQuery = z.strictObject({
  force: z.stringbool().default(false).describe('Delete it even with undelivered events.'),
});

export async function refuseIfUndelivered({ env }: PrincipalContext, ledger: string, destinationId?: string) {
  const { pending = 0, failed = 0 } =
    (await askLedger(env, ledger, (stub) => stub.prepareToDelete(destinationId))) ?? {};
  if (pending + failed === 0) return;
  const counts = `${formatDeliveryCount(pending)} pending and ${formatDeliveryCount(failed)} failed deliveries`;
  const loss = destinationId
    ? `Deleting it would leave ${counts} unsent; their events stay, and can be replayed to another destination`
    : `Deleting it would lose ${counts} or runs`;
  throw new Refusal('undelivered_events', `${loss}. Finish or cancel them, or add ?force=true.`);
}
