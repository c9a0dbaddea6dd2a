import type { Command } from 'commander';
import type { Me } from '../../core/api/account.ts';
import type { Client } from '../client.ts';
import { type ConnectionOptions, jsonOption, parseKey, parseOrigin } from '../connection.ts';
import { apiCommand, localCommand, withClient } from '../define.ts';
import { CliError } from '../errors.ts';
import { askSecret, askText, canPrompt } from '../input.ts';
import { loginsFile, readLogins, writeLogins } from '../logins.ts';
import { note, print, printFields, show } from '../output.ts';
import { clientOf } from '../resolve.ts';
import { savedUrl } from '../serve/data-folder.ts';
import { savedAdminKey } from '../serve/keys.ts';
import { parseFolder } from '../serve/options.ts';
import { timePart } from '../views/parts.ts';

const LOCAL_URL = 'http://127.0.0.1:8787';

const keyName = ({ key }: Me) => (key ? `the API key "${key.name}"` : 'the admin key');

async function urlToLogIn(given: string | undefined, data: string | undefined) {
  if (given) return given;
  if (data) return savedUrl(data);
  if (process.env.POSTERN_URL?.trim()) return process.env.POSTERN_URL;
  if (canPrompt()) return askText('Where is Postern?', LOCAL_URL);
  throw new CliError('Name the installation, as in "postern login https://hooks.example.com".', 'invalid');
}

async function logIn(given: string | undefined, options: ConnectionOptions & { data?: string }) {
  const { data, workspace, organization } = options;
  const url = parseOrigin(await urlToLogIn(given, data));
  const key = parseKey(
    data ? savedAdminKey(data) : process.env.POSTERN_API_KEY?.trim() || (await askSecret('API key')),
  );
  const client = await clientOf({ url, key, workspace, organization });
  const me = await client.get<Me>('/me');

  const login = { url, key, workspace: client.workspaceId, organization: organization && me.organizationId };
  writeLogins([login, ...readLogins().filter((each) => each.url !== url)]);
  show(options, { url, ...me }, () => print(`Logged in to ${url} with ${keyName(me)}.`));
  note(`The key is saved in ${loginsFile()}.`);
}

function logOut(given: string | undefined, options: { all?: boolean; json?: boolean }) {
  const logins = readLogins();
  const named = given ?? process.env.POSTERN_URL?.trim();
  const url = named ? parseOrigin(named) : logins[0]?.url;
  const gone = logins.filter((each) => options.all || each.url === url).map((each) => each.url);
  if (gone.length === 0) throw new CliError(`No login is saved${url ? ` for ${url}` : ''}.`, 'notFound');
  const kept = logins.filter((each) => !gone.includes(each.url));
  writeLogins(kept);
  show(options, { loggedOut: gone }, () => print(`Logged out of ${gone.join(', ')}. A key works until it is revoked.`));
  if (kept[0]) note(`Commands now go to ${kept[0].url}.`);
}

async function whoAmI(client: Client, options: ConnectionOptions) {
  const me = await client.get<Me>('/me');
  show(options, { url: client.url, ...me }, () =>
    printFields({
      Installation: client.url,
      Key: `${keyName(me)}, from ${process.env.POSTERN_API_KEY?.trim() ? 'POSTERN_API_KEY' : loginsFile()}`,
      Expires: timePart(me.expiresAt),
      Organization: me.organizations.find(({ id }) => id === me.organizationId)?.name,
      Workspace: client.workspaceId ?? me.defaultWorkspaceId,
      'Limited to': me.workspaceIds?.join(', '),
      Scopes: me.kind === 'admin' ? 'all' : me.scopes.join(', '),
    }),
  );
}

export function login(program: Command) {
  apiCommand(
    program,
    'login [url]',
    'Check an API key, and save it for later commands',
    'postern login https://hooks.example.com',
    'postern login https://hooks.example.com < key.txt',
    'postern login --data .postern',
  )
    .option('--data <folder>', 'use the admin key that "postern serve" saved in this folder', parseFolder)
    .action(logIn);

  localCommand(program, 'logout [url]', 'Forget a saved key', 'postern logout', 'postern logout --all')
    .option('--all', 'forget those of every installation')
    .option(...jsonOption)
    .action(logOut);

  apiCommand(program, 'whoami', 'Show where commands go, and with which rights', 'postern whoami').action(
    withClient(whoAmI),
  );
}
