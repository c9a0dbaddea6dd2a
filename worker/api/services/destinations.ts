// The rules for creating, changing and deleting destinations. The caller has checked the permission.
import { and, eq } from 'drizzle-orm';
import type { z } from 'zod';
import { patchDestination } from '../../../core/api/destination-patch.ts';
import { type Destination, newDestinationSchema, rotateSecretSchema } from '../../../core/api/destination.ts';
import { newSigningSecret } from '../../../core/delivery/signing.ts';
import { newId } from '../../../core/ids.ts';
import { settingsLimits } from '../../../core/limits.ts';
import { rowDestinationProblems } from '../../../core/rows/destinations.ts';
import { type DestinationRow, destinations, type WebhookRow, webhooks } from '../../../core/tables/settings.ts';
import { SECOND_MS } from '../../../core/units.ts';
import { commitProvided, fewerThan } from '../../auth/conditions.ts';
import { askLedger } from '../../ledgers.ts';
import { openDestination, type Signing } from '../../settings/open.ts';
import { commit } from '../../settings/publish.ts';
import { sealDestination } from '../../settings/stored.ts';
import { findDestination } from '../find.ts';
import { chainProblems } from '../flow-checks.ts';
import type { Asking } from '../operation.ts';
import { checkRevision, withoutLostUpdate } from '../revisions.ts';
import { addressProblems, forceQuery, refuseIfAny, refuseIfUndelivered } from '../settings-checks.ts';
import { viewDestination } from '../webhook-views.ts';

export async function newDestinationRow(
  { env, now }: Asking,
  webhookId: string,
  input: z.output<typeof newDestinationSchema>,
) {
  const { signingSecret = newSigningSecret(), ...destination } = input;
  const id = newId('dst', now);
  const stored = await sealDestination(env, destination, { signingSecret, previousSecret: null });
  return { signingSecret, row: { id, webhookId, ...stored, createdAt: now, updatedAt: now } };
}

type Change = (destination: Destination, signing: Signing, webhook: WebhookRow) => Promise<Partial<DestinationRow>>;

/** Applies a change to a destination, and gives its webhook. */
const changeDestination = (asking: Asking, id: string, change: Change) =>
  withoutLostUpdate(async () => {
    const { env, db, now } = asking;
    const { destination: row, webhook } = await findDestination(asking, id);
    checkRevision(asking, row.revision);
    const { destination, signing } = await openDestination(env, row.settings, row.sealed);
    const changes = { ...(await change(destination, signing, webhook)), revision: row.revision + 1, updatedAt: now };
    const unchanged = and(eq(destinations.id, id), eq(destinations.revision, row.revision));
    const update = db.update(destinations).set(changes).where(unchanged).returning({ id: destinations.id });
    const [[saved]] = await commit(env, [update], eq(webhooks.id, webhook.id));
    return saved && webhook;
  });

export async function addDestination(
  asking: Asking,
  webhook: WebhookRow,
  input: z.output<typeof newDestinationSchema>,
) {
  refuseIfAny([...(await addressProblems(asking, input)), ...(await chainProblems(asking, webhook, input))]);
  const { row, signingSecret } = await newDestinationRow(asking, webhook.id, input);
  const most = settingsLimits.destinations;
  const its = eq(destinations.webhookId, webhook.id);
  await commitProvided(asking, {
    conditions: [fewerThan(most, destinations, its, `A webhook has at most ${most} destinations.`)],
    statements: [asking.db.insert(destinations).values(row)],
    touched: eq(webhooks.id, webhook.id),
  });
  return { ...(await viewDestination(asking, webhook, row.id)), signingSecret };
}

export async function updateDestination(asking: Asking, id: string, patch: Record<string, unknown>) {
  const { env } = asking;
  const webhook = await changeDestination(asking, id, async (current, signing, owner) => {
    const next = patchDestination(current, patch);
    if (owner.ofView) refuseIfAny(rowDestinationProblems(next));
    refuseIfAny([
      ...(await addressProblems(asking, next, current)),
      ...(await chainProblems(asking, owner, next, current)),
    ]);
    return sealDestination(env, next, signing);
  });
  if (patch['paused'] === false) await askLedger(env, webhook.ledger, (ledger) => ledger.resume(id));
  return viewDestination(asking, webhook, id);
}

export async function rotateSigningSecret(asking: Asking, id: string, input: z.output<typeof rotateSecretSchema>) {
  const { signingSecret = newSigningSecret(), overlapSeconds } = input;
  const overlaps = overlapSeconds > 0;
  const webhook = await changeDestination(asking, id, async (destination, signing) => {
    const previousSecret = overlaps ? signing.signingSecret : null;
    const stored = await sealDestination(asking.env, destination, { signingSecret, previousSecret });
    return { ...stored, previousSecretExpiresAt: overlaps ? asking.now + overlapSeconds * SECOND_MS : null };
  });
  return { ...(await viewDestination(asking, webhook, id)), signingSecret };
}

export async function deleteDestination(asking: Asking, id: string, { force }: z.output<typeof forceQuery>) {
  const { env, db } = asking;
  const { webhook } = await findDestination(asking, id);
  if (!force) await refuseIfUndelivered(asking, webhook.ledger, id);
  await commit(env, [db.delete(destinations).where(eq(destinations.id, id))], eq(webhooks.id, webhook.id));
}
