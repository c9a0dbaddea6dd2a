// What a workspace holds now, and the names by which a file refers to it.
import pMap from 'p-map';
import type { ApiKeyView } from '../../core/api/api-key.ts';
import type { FlowView } from '../../core/api/flow.ts';
import type { LinkView, NodeOrChain } from '../../core/api/link.ts';
import { COMING_WEBHOOK } from '../../core/api/plan.ts';
import type { WebhookView } from '../../core/api/webhook.ts';
import type { WorkspaceView } from '../../core/api/workspace.ts';
import type { Path } from '../../core/settings-file/trees.ts';
import { type Client, emptyIfForbidden } from '../client.ts';
import { listCredentials, listSigningSecrets, listWebhooks, namedWebhooks } from '../resolve.ts';

export const CONCURRENCY = 6;

export type Workspace = Awaited<ReturnType<typeof readWorkspace>>;
export type StoredWebhook = Awaited<ReturnType<typeof withFlowAndLinks>>;

/** `outgoing` has the tools of its AI nodes too. */
async function withFlowAndLinks(client: Client, webhook: WebhookView) {
  const savedFlow = await client.get<FlowView>(`/webhooks/${webhook.id}/flow`);
  const { outgoing, nodesAndChains } = await client.get<{ outgoing: LinkView[]; nodesAndChains: NodeOrChain[] }>(
    `/webhooks/${webhook.id}/links`,
  );
  return { ...webhook, savedFlow, outgoing, firedBy: nodesAndChains.filter(({ targetId }) => targetId === webhook.id) };
}

/** As WORKSPACE/NAME, of the workspaces that a link leads to or that one of the texts may mean. */
async function webhooksElsewhere(client: Client, webhooks: StoredWebhook[], texts: string[]) {
  const linked = webhooks.flatMap(({ outgoing, workspaceId }) =>
    outgoing.map(({ target }) => target.workspaceId).filter((id) => id !== workspaceId),
  );
  const workspaces = (await client.list<WorkspaceView>('/workspaces').catch(emptyIfForbidden)).filter(
    ({ id, name }) => linked.includes(id) || texts.some((text) => text.startsWith(`${name}/`)),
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
  const [listed, signingSecrets, credentials, keys] = await Promise.all([
    listWebhooks(client),
    listSigningSecrets(client).catch(emptyIfForbidden),
    listCredentials(client).catch(emptyIfForbidden),
    client.list<ApiKeyView>('/api-keys').catch(emptyIfForbidden),
  ]);
  const webhooks = await pMap(listed, (each) => withFlowAndLinks(client, each), { concurrency: CONCURRENCY });
  const allWebhooks = [...listed, ...(await webhooksElsewhere(client, webhooks, texts))];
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
