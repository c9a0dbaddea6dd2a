import { and, eq } from 'drizzle-orm';
import type { z } from 'zod';
import { patchDestination } from '../../../core/api/destination-patch.ts';
import {
  type Destination,
  destinationFields,
  destinationViewSchema,
  newDestinationSchema,
  rotateSecretSchema,
} from '../../../core/api/destination.ts';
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
import { findDestination, findWebhook } from '../find.ts';
import { chainProblems } from '../flow-checks.ts';
import { type Asking, operation } from '../operation.ts';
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

/** Applies a change to the destination in the path, and gives its webhook. */
const changeDestination = (asking: Asking, change: Change) =>
  withoutLostUpdate(async () => {
    const { env, db, id, now } = asking;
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

const create = operation({
  route: 'POST /webhooks/{id}/destinations',
  summary: 'Add a destination',
  description: 'The reply holds its `signingSecret`, this once.',
  scope: 'webhooks:write',
  body: newDestinationSchema,
  response: destinationViewSchema,
  status: 201,
  handle: async (asking) => addDestination(asking, (await findWebhook(asking, asking.id)).webhook, asking.body),
});

const read = operation({
  route: 'GET /destinations/{id}',
  summary: 'Read a destination with its health',
  scope: 'webhooks:read',
  response: destinationViewSchema,
  handle: async (asking) => viewDestination(asking, (await findDestination(asking, asking.id)).webhook, asking.id),
});

const update = operation({
  route: 'PATCH /destinations/{id}',
  summary: 'Change a destination',
  description: 'Headers and `auth` must be sent again with a URL of a new origin.',
  scope: 'webhooks:write',
  patches: destinationFields,
  response: destinationViewSchema,
  async handle(asking) {
    const { env, id, body } = asking;
    const webhook = await changeDestination(asking, async (current, signing, owner) => {
      const next = patchDestination(current, body);
      if (owner.ofView) refuseIfAny(rowDestinationProblems(next));
      refuseIfAny([
        ...(await addressProblems(asking, next, current)),
        ...(await chainProblems(asking, owner, next, current)),
      ]);
      return sealDestination(env, next, signing);
    });
    if (body['paused'] === false) await askLedger(env, webhook.ledger, (ledger) => ledger.resume(id));
    return viewDestination(asking, webhook, id);
  },
});

const rotateSecret = operation({
  route: 'POST /destinations/{id}/rotate-secret',
  summary: "Replace a destination's signing secret",
  scope: 'webhooks:write',
  body: rotateSecretSchema,
  response: destinationViewSchema,
  async handle(asking) {
    const { signingSecret = newSigningSecret(), overlapSeconds } = asking.body;
    const overlaps = overlapSeconds > 0;
    const webhook = await changeDestination(asking, async (destination, signing) => {
      const previousSecret = overlaps ? signing.signingSecret : null;
      const stored = await sealDestination(asking.env, destination, { signingSecret, previousSecret });
      return { ...stored, previousSecretExpiresAt: overlaps ? asking.now + overlapSeconds * SECOND_MS : null };
    });
    return { ...(await viewDestination(asking, webhook, asking.id)), signingSecret };
  },
});

const resetCircuit = operation({
  route: 'POST /destinations/{id}/reset-circuit',
  summary: "Close a destination's circuit",
  scope: 'webhooks:write',
  response: destinationViewSchema,
  async handle(asking) {
    const { webhook } = await findDestination(asking, asking.id);
    await askLedger(asking.env, webhook.ledger, (ledger) => ledger.resetCircuit(asking.id));
    return viewDestination(asking, webhook, asking.id);
  },
});

const remove = operation({
  route: 'DELETE /destinations/{id}',
  summary: 'Delete a destination',
  description: 'Its pending deliveries are cancelled. All its deliveries stay in the history of their events.',
  scope: 'webhooks:write',
  query: forceQuery,
  async handle(asking) {
    const { env, db, id, query } = asking;
    const { webhook } = await findDestination(asking, id);
    if (!query.force) await refuseIfUndelivered(asking, webhook.ledger, id);
    await commit(env, [db.delete(destinations).where(eq(destinations.id, id))], eq(webhooks.id, webhook.id));
  },
});

export const destinationOperations = [create, read, update, rotateSecret, resetCircuit, remove];
