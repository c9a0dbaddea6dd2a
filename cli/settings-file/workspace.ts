// What a workspace holds now, and the names by which a file refers to it.
import pMap from 'p-map';
import type { ApiKeyView } from '../../core/api/api-key.ts';
import { COMING_WEBHOOK } from '../../core/api/plan.ts';
import type { WebhookSettings } from '../../core/api/webhook-settings.ts';
import type { WorkspaceView } from '../../core/api/workspace.ts';
import { describeFlow } from '../../core/flows/graph.ts';
import type { Path } from '../../core/settings-file/trees.ts';
import { type Client, emptyIfForbidden } from '../client.ts';
import { listCredentials, listSigningSecrets, namedWebhooks } from '../resolve.ts';

export const CONCURRENCY = 6;

export type Workspace = Awaited<ReturnType<typeof readWorkspace>>;
export type StoredWebhook = WebhookSettings;

/** The webhooks that its Webhook nodes and chains fire. They are all in its own workspace. */
export const firedIds = ({ flow, destinations }: StoredWebhook) => [
  ...(flow ? describeFlow(flow).webhookIds : []),
  ...destinations.flatMap(({ chainTo }) => chainTo ?? []),
];

const linkedIds = ({ flow, links }: StoredWebhook) => [
  ...(flow ? describeFlow(flow).tools.map(({ webhookId }) => webhookId) : []),
  ...links.map(({ targetId }) => targetId),
];

/** As WORKSPACE/NAME. Only read if a link or a tool leads out of the workspace, or one of the texts may name another. */
async function webhooksElsewhere(client: Client, webhooks: StoredWebhook[], texts: string[]) {
  const own = new Set(webhooks.map(({ id }) => id));
  const leadsOut = webhooks.flatMap(linkedIds).some((id) => !own.has(id));
  const workspaces = (await client.list<WorkspaceView>('/workspaces').catch(emptyIfForbidden)).filter(
    ({ name }) => leadsOut || texts.some((text) => text.startsWith(`${name}/`)),
  );
  const webhooksOf = async (workspace: WorkspaceView) =>
    (await namedWebhooks(client, workspace.id)).map(({ id, name }) => ({
      id,
      name: `${workspace.name}/${name}`,
    }));
  return (await pMap(workspaces, webhooksOf, { concurrency: CONCURRENCY })).flat();
}

/** `texts` are those of the file that is to be applied. */
export async function readWorkspace(client: Client, texts: string[] = []) {
  const [webhooks, signingSecrets, credentials, keys] = await Promise.all([
    client.list<WebhookSettings>('/webhook-settings', { workspaceId: client.workspaceId }),
    listSigningSecrets(client).catch(emptyIfForbidden),
    listCredentials(client).catch(emptyIfForbidden),
    client.list<ApiKeyView>('/api-keys').catch(emptyIfForbidden),
  ]);
  const allWebhooks = [...webhooks, ...(await webhooksElsewhere(client, webhooks, texts))];
  return { webhooks, allWebhooks, signingSecrets, credentials, apiKeys: keys.filter(({ revokedAt }) => !revokedAt) };
}

export interface Referent {
  list: keyof Workspace;
  /** Of its ids. */
  prefix: string;
  what: string;
  /** What is checked in place of one that is yet to be created, where the field cannot be null. */
  standIn?: string;
}

const signingSecret: Referent = { list: 'signingSecrets', prefix: 'sec', what: 'named secret' };
const neighbour: Referent = { list: 'webhooks', prefix: 'wh', what: 'webhook' };
export const anyWebhook: Referent = { ...neighbour, list: 'allWebhooks', standIn: COMING_WEBHOOK };

/** Fields that hold an id. In a file they hold a name, which means the same in another installation. */
const REFERENCES: Record<string, Referent> = {
  'verification.secretId': signingSecret,
  'verification.secondSecretId': signingSecret,
  chainTo: neighbour,
  allowedApiKeyIds: { list: 'apiKeys', prefix: 'key', what: 'API key' },
  'nodes.settings.webhookId': anyWebhook,
  'nodes.settings.tools.webhookId': anyWebhook,
  targetId: anyWebhook,
};

export const referentAt = (path: Path): Referent | undefined =>
  new Map(Object.entries(REFERENCES)).get(path.filter((key) => typeof key === 'string').join('.'));

export const namesakes = (workspace: Workspace, { list }: Referent, name: string) =>
  workspace[list].filter((each) => each.name === name);

/** An id stays if its name is unknown, or is not its alone. */
export function nameOf(workspace: Workspace, referent: Referent, id: string): string {
  const name = workspace[referent.list].find((each) => each.id === id)?.name;
  return name !== undefined && namesakes(workspace, referent, name).length === 1 ? name : id;
}
