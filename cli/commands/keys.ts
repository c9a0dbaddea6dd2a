import type { Command } from 'commander';
import type { ApiKeyView } from '../../core/api/api-key.ts';
import { scopeDescriptions } from '../../core/api/scopes.ts';
import { apiCommand, withClient } from '../define.ts';
import { confirm, yesOption } from '../input.ts';
import { type Columns, note, print, printTable, show } from '../output.ts';
import { collectList, parseFuture, workspacesOption } from '../parsers.ts';
import { isId, pick, workspaceIdsOf } from '../resolve.ts';
import { statusPart, timePart } from '../views/parts.ts';

const SCOPES = Object.entries(scopeDescriptions).map(([scope, meaning]) => `  ${scope.padEnd(18)}${meaning}`);

function stateOf({ revokedAt, expiresAt }: ApiKeyView) {
  if (revokedAt) return 'revoked';
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? 'expired' : 'active';
}

const columns: Columns<ApiKeyView> = {
  id: ({ id }) => id,
  name: ({ name }) => name,
  key: ({ hint }) => `…${hint}`,
  state: (key) => statusPart(stateOf(key)),
  'last used': ({ lastUsedAt }) => timePart(lastUsedAt),
  expires: ({ expiresAt }) => timePart(expiresAt),
  scopes: ({ scopes }) => scopes.join(','),
};

export function keys(program: Command) {
  const group = program.command('keys').alias('key').description('Create and revoke API keys');

  apiCommand(group, 'list', 'List API keys', 'postern keys list')
    .alias('ls')
    .action(
      withClient(async (client, options) =>
        show(options, await client.list<ApiKeyView>('/api-keys'), (found) =>
          printTable(found, columns, 'No API keys.'),
        ),
      ),
    );

  apiCommand(
    group,
    'create <name>',
    'Create an API key, and print it this once',
    'postern keys create ci --scopes webhooks:read,webhooks:write --expires 90d',
  )
    .requiredOption('--scopes <scopes>', 'what it may do', collectList)
    .option('--expires <time>', 'as 90d or 2030-01-31; by default never', parseFuture)
    .option(...workspacesOption)
    .addHelpText('after', `\nScopes:\n${SCOPES.join('\n')}`)
    .action(
      withClient<{ scopes: string[]; expires?: string; workspaces?: string[] }>(async (client, options, name) => {
        const workspaceIds = await workspaceIdsOf(client, options.workspaces);
        const created = await client.post<ApiKeyView>('/api-keys', {
          name,
          scopes: options.scopes,
          workspaceIds,
          expiresAt: options.expires,
        });
        show(options, created, ({ id, key }) => {
          note(`Created ${name} (${id}). The key is shown only now:`);
          print(key);
        });
      }),
    );

  apiCommand(group, 'revoke <key>', 'Revoke an API key, by id or name', 'postern keys revoke ci')
    .option(...yesOption)
    .action(
      withClient<{ yes?: boolean }>(async (client, options, key) => {
        const live = async () => (await client.list<ApiKeyView>('/api-keys')).filter(({ revokedAt }) => !revokedAt);
        const id = isId('key', key) ? key : pick('API key', await live(), key).id;
        await confirm(`Revoke ${key}? It stops working at once.`, options);
        await client.delete(`/api-keys/${id}`);
        show(options, { id, revoked: true }, () => print(`Revoked ${key}.`));
      }),
    );
}
