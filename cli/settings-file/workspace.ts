// What a workspace holds now, and the names by which a file refers to it.
import type { ApiKeyView } from '../../core/api/api-key.ts';
import type { Path } from '../../core/settings-file/trees.ts';
import { type Client, emptyIfForbidden } from '../client.ts';
import { listSigningSecrets, listWebhooks } from '../resolve.ts';

export type Workspace = Awaited<ReturnType<typeof readWorkspace>>;

export async function readWorkspace(client: Client) {
  const [webhooks, signingSecrets, keys] = await Promise.all([
    listWebhooks(client),
    listSigningSecrets(client).catch(emptyIfForbidden),
    client.list<ApiKeyView>('/api-keys').catch(emptyIfForbidden),
  ]);
  return { webhooks, signingSecrets, apiKeys: keys.filter(({ revokedAt }) => !revokedAt) };
}

export interface Referent {
  list: keyof Workspace;
  /** Of its ids. */
  prefix: string;
  what: string;
}

const signingSecret: Referent = { list: 'signingSecrets', prefix: 'sec', what: 'named secret' };

/** Fields that hold an id. In a file they hold a name, which means the same in another installation. */
const REFERENCES: Record<string, Referent> = {
  'verification.secretId': signingSecret,
  'verification.secondSecretId': signingSecret,
  chainTo: { list: 'webhooks', prefix: 'wh', what: 'webhook' },
  allowedApiKeyIds: { list: 'apiKeys', prefix: 'key', what: 'API key' },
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
