import { and, eq, inArray, isNull } from 'drizzle-orm';
import { coversWorkspaces, grants } from '../../core/api/scopes.ts';
import { describeFlow } from '../../core/flows/graph.ts';
import { toolIdOf } from '../../core/ids.ts';
import type { FlowSummary, Snapshot } from '../../core/ledger-settings.ts';
import { flowLinks, flows } from '../../core/tables/flows.ts';
import {
  apiKeys,
  destinations,
  organizations,
  signingSecrets,
  webhooks,
  workspaces,
} from '../../core/tables/settings.ts';
import { listOf, settingsDb } from '../database.ts';
import type { Env } from '../env.ts';

/** One batch is one transaction, so what is read belongs to the version that is read. */
function readRows(env: Env, webhookIds: readonly string[]) {
  const db = settingsDb(env);
  const chosen = inArray(webhooks.id, listOf(webhookIds));
  const workspaceIds = db.select({ id: webhooks.workspaceId }).from(webhooks).where(chosen);
  const theirs = inArray(workspaces.id, workspaceIds);
  const organizationIds = db.select({ id: workspaces.organizationId }).from(workspaces).where(theirs);
  const alertWebhookIds = db.select({ id: workspaces.alertWebhookId }).from(workspaces).where(theirs);
  return db.batch([
    db.select().from(webhooks).where(chosen),
    db.select().from(workspaces).where(theirs),
    db
      .select()
      .from(destinations)
      .where(inArray(destinations.webhookId, listOf(webhookIds)))
      .orderBy(destinations.id),
    db.select().from(signingSecrets).where(inArray(signingSecrets.workspaceId, workspaceIds)),
    db
      .select()
      .from(apiKeys)
      .where(and(inArray(apiKeys.organizationId, organizationIds), isNull(apiKeys.revokedAt))),
    db
      .select({ id: webhooks.id, ledger: webhooks.ledger })
      .from(webhooks)
      .where(and(inArray(webhooks.id, alertWebhookIds), eq(webhooks.deleted, false))),
    db.select().from(organizations).where(inArray(organizations.id, organizationIds)),
    db
      .select()
      .from(flows)
      .where(inArray(flows.webhookId, listOf(webhookIds))),
    db
      .select()
      .from(flowLinks)
      .where(inArray(flowLinks.sourceId, listOf(webhookIds)))
      .orderBy(flowLinks.id),
  ]);
}

function summariseFlow({ version, graph }: typeof flows.$inferSelect): FlowSummary {
  const { longestStepMs, answers, holdsDestinations, tools } = describeFlow(graph);
  const toolIds = tools.map(({ nodeId, webhookId }) => toolIdOf(nodeId, webhookId));
  return { version, longestStepMs, answers, holdsDestinations, toolIds };
}

/** What each of these webhooks' ledgers should hold now. */
export async function readSnapshots(env: Env, webhookIds: readonly string[]): Promise<Snapshot[]> {
  const [rows, workspaceRows, destinationRows, secretRows, keyRows, alertRows, organizationRows, flowRows, linkRows] =
    await readRows(env, webhookIds);
  return rows.map((row) => {
    const { id: webhookId, ledger, version, origin, token, previousToken, settings: webhook, sealed } = row;
    if (row.deleted) return { webhookId, ledger, version, deleted: true };
    const workspace = workspaceRows.find(({ id }) => id === row.workspaceId);
    const organization = organizationRows.find(({ id }) => id === workspace?.organizationId);
    if (!workspace || !organization) throw new Error('A webhook has outlived its workspace.');
    const secretIds = [webhook.verification?.secretId, webhook.verification?.secondSecretId];
    const keys = webhook.requireApiKey ? keyRows.filter((key) => key.organizationId === organization.id) : [];
    const flow = flowRows.find((each) => each.webhookId === webhookId && each.graph.nodes.length > 0);
    return {
      webhookId,
      ledger,
      version,
      origin,
      token,
      webhook,
      sealed,
      ofView: row.ofView,
      previousToken: previousToken ? { token: previousToken, expiresAt: row.previousTokenExpiresAt ?? 0 } : null,
      workspace: { id: workspace.id, name: workspace.name },
      retention: { eventDays: workspace.eventDays, deliveryDays: workspace.deliveryDays },
      alertLedger: alertRows.find(({ id }) => id === workspace.alertWebhookId)?.ledger ?? null,
      sealedSecretsById: Object.fromEntries(
        secretRows.filter(({ id }) => secretIds.includes(id)).map((secret) => [secret.id, secret.sealed]),
      ),
      apiKeys: keys.map((key) => {
        const { id, hash, expiresAt, scopes } = key;
        return {
          id,
          hash,
          expiresAt,
          mayPost: grants(scopes, 'ingress:write') && coversWorkspaces(key, [workspace.id]),
        };
      }),
      organization: { id: organization.id, preset: organization.preset },
      flow: flow ? summariseFlow(flow) : null,
      graph: flow?.graph ?? null,
      links: linkRows
        .filter(({ sourceId }) => sourceId === webhookId)
        .map(({ id, sourceNodeId, targetId, mode, timeoutSeconds, enabled }) => {
          return { id, sourceNodeId: sourceNodeId || null, targetId, mode, timeoutSeconds, enabled };
        }),
      destinations: destinationRows
        .filter((destination) => destination.webhookId === webhookId)
        .map(({ id, settings, sealed: secrets, previousSecretExpiresAt }) => {
          return { ...settings, id, sealed: secrets, previousSecretExpiresAt };
        }),
    };
  });
}
