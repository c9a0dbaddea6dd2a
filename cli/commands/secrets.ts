import type { Command } from 'commander';
import type { SigningSecretView } from '../../core/api/signing-secret.ts';
import { apiCommand, withClient } from '../define.ts';
import { askSecret, confirm, readSecret, type SecretOptions, withSecret, yesOption } from '../input.ts';
import { type Columns, print, printTable, show } from '../output.ts';
import { listSigningSecrets, pick } from '../resolve.ts';
import { counted, timePart } from '../views/parts.ts';

const columns: Columns<SigningSecretView> = {
  id: ({ id }) => id,
  name: ({ name }) => name,
  'used by': ({ webhookIds }) => counted(webhookIds.length, 'webhook'),
  changed: ({ updatedAt }) => timePart(updatedAt),
};

export function secrets(program: Command) {
  const group = program
    .command('secrets')
    .alias('signing-secrets')
    .description('Keep named signing secrets that several webhooks share');

  apiCommand(group, 'list', 'List named signing secrets, without their values', 'postern secrets list')
    .alias('ls')
    .action(
      withClient(async (client, options) =>
        show(options, await listSigningSecrets(client), (found) => printTable(found, columns, 'No named secrets.')),
      ),
    );

  withSecret(
    apiCommand(
      group,
      'set <name>',
      'Create a named secret, or replace its value',
      'postern secrets set stripe-live < secret.txt',
    ),
    'the value',
  ).action(
    withClient<SecretOptions>(async (client, options, name) => {
      const secret = (await readSecret(options)) ?? (await askSecret('Secret'));
      const current = (await listSigningSecrets(client)).find((each) => [each.name, each.id].includes(name.trim()));
      const saved = current
        ? await client.patch<SigningSecretView>(`/signing-secrets/${current.id}`, { secret })
        : await client.post<SigningSecretView>('/signing-secrets', { name, secret, workspaceId: client.workspaceId });
      show(options, saved, () => printTable([saved], columns));
    }),
  );

  apiCommand(
    group,
    'rename <secret> <name>',
    'Rename a named secret',
    'postern secrets rename stripe stripe-live',
  ).action(
    withClient<object, [string, string]>(async (client, options, secret, name) => {
      const { id } = pick('named secret', await listSigningSecrets(client), secret);
      show(options, await client.patch<SigningSecretView>(`/signing-secrets/${id}`, { name }), (saved) =>
        printTable([saved], columns),
      );
    }),
  );

  apiCommand(
    group,
    'delete <secret>',
    'Delete a named secret that no webhook uses',
    'postern secrets delete stripe-live',
  )
    .option(...yesOption)
    .action(
      withClient<{ yes?: boolean }>(async (client, options, secret) => {
        const { id, name } = pick('named secret', await listSigningSecrets(client), secret);
        await confirm(`Delete the secret ${name}?`, options);
        await client.delete(`/signing-secrets/${id}`);
        show(options, { id, deleted: true }, () => print(`Deleted ${name}.`));
      }),
    );
}
