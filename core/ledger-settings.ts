import type { Destination } from './api/destination.ts';
import type { MaskedWebhook } from './api/webhook.ts';
import type { Retention } from './api/workspace.ts';

export interface SealedDestination extends Destination {
  id: string;
  /** The masked fields in full, and the signing secrets. */
  sealed: string;
  previousSecretExpiresAt: number | null;
}

export interface IngressKey {
  id: string;
  hash: string;
  expiresAt: number | null;
  mayPost: boolean;
}

/** All that a webhook needs in order to run without D1. Its ledger keeps a copy, with the secrets still sealed. */
export interface LedgerSettings {
  version: number;
  ledger: string;
  webhookId: string;
  workspace: { id: string; name: string };
  origin: string;
  token: string;
  previousToken: { token: string; expiresAt: number } | null;
  webhook: MaskedWebhook;
  /** The verification in full. */
  sealed: string;
  sealedSecretsById: Record<string, string>;
  /** The organization's live keys, if the webhook requires one. */
  apiKeys: IngressKey[];
  destinations: SealedDestination[];
  retention: Retention;
  alertLedger: string | null;
  /** It carries a view's row sends. */
  ofView: boolean;
  // NOTE to the nodes helper, change of plan: credentials are NOT copied here. `openCredential(env, workspaceId, name)`
  // reads D1 each time (the engine postpones the step if that throws), so credential routes need not republish anything.
}

/** What is left of a deleted webhook, so that no late copy of its settings can bring it back. */
export interface Tombstone {
  version: number;
  ledger: string;
  webhookId: string;
  deleted: true;
}
