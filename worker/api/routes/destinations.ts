import {
  destinationFields,
  destinationViewSchema,
  newDestinationSchema,
  rotateSecretSchema,
} from '../../../core/api/destination.ts';
import { askLedger } from '../../ledgers.ts';
import { findDestination, findWebhook } from '../find.ts';
import { operation } from '../operation.ts';
import { addDestination, deleteDestination, rotateSigningSecret, updateDestination } from '../services/destinations.ts';
import { forceQuery } from '../settings-checks.ts';
import { viewDestination } from '../webhook-views.ts';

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
  handle: (asking) => updateDestination(asking, asking.id, asking.body),
});

const rotateSecret = operation({
  route: 'POST /destinations/{id}/rotate-secret',
  summary: "Replace a destination's signing secret",
  scope: 'webhooks:write',
  body: rotateSecretSchema,
  response: destinationViewSchema,
  handle: (asking) => rotateSigningSecret(asking, asking.id, asking.body),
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
  handle: (asking) => deleteDestination(asking, asking.id, asking.query),
});

export const destinationOperations = [create, read, update, rotateSecret, resetCircuit, remove];
