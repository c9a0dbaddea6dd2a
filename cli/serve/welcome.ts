import type { OwnerLinkView } from '../../core/api/account.ts';
import { Client } from '../client.ts';
import { messageOf } from '../errors.ts';
import { keysFile } from './keys.ts';
import type { Server } from './server.ts';

const shellWord = (text: string) => (/^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** Until there is an owner, each start makes a link that replaces the last. */
async function firstRunLink({ url, adminKey }: Server) {
  const client = new Client({ url, key: adminKey });
  if ((await client.get<{ hasOwner: boolean }>('/setup')).hasOwner) return 'Open that address to sign in.';
  const link = await client.post<OwnerLinkView>('/owner-links', {});
  return `Create the owner's account with this link, which works once:\n\n  ${link.url}`;
}

/** The command reads the admin key instead of showing it, since terminals get shared and logged. */
export async function welcome(server: Server): Promise<string> {
  const { url, dataDir } = server;
  const link = await firstRunLink(server).catch((error: unknown) => `There is no first-run link: ${messageOf(error)}`);
  const key = process.env.POSTERN_ADMIN_KEY?.trim()
    ? '$POSTERN_ADMIN_KEY'
    : `$(sed -n 's/^POSTERN_ADMIN_KEY=//p' ${shellWord(keysFile(dataDir))})`;

  return `Postern is running at ${url}
Its data is in ${dataDir}. Ctrl-C stops it.

${link}

Or create a webhook from a shell. The answer holds the "url" that senders post to:

  curl ${shellWord(`${url}/api/v1/webhooks`)} \\
    -H "Authorization: Bearer ${key}" \\
    -H 'Content-Type: application/json' \\
    -d '{"name": "first"}'
`;
}
