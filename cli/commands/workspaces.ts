import type { Command } from 'commander';
import { type Deletion, describeEffects } from '../../core/api/deletion.ts';
import type { WorkspaceView } from '../../core/api/workspace.ts';
import type { Client } from '../client.ts';
import { apiCommand, withClient } from '../define.ts';
import { CliError } from '../errors.ts';
import { fieldsJson } from '../fields.ts';
import { confirm, yesOption } from '../input.ts';
import { readLogins, writeLogins } from '../logins.ts';
import { type Columns, note, print, printTable, show } from '../output.ts';
import { parseCount } from '../parsers.ts';
import { pick, webhookIdOf } from '../resolve.ts';

interface Settings {
  name?: string;
  eventDays?: number;
  deliveryDays?: number;
  alertWebhook?: string | false;
}

const columns = ({ workspaceId }: Client): Columns<WorkspaceView> => ({
  id: ({ id }) => id,
  name: ({ id, name, isDefault }) => ((workspaceId ? id === workspaceId : isDefault) ? `${name} (in use)` : name),
  'event days': ({ retention }) => retention.eventDays,
  'delivery days': ({ retention }) => retention.deliveryDays,
  'alert webhook': ({ alertWebhookId }) => alertWebhookId,
});

const withRetention = (command: Command) =>
  command
    .option('--event-days <days>', 'how long events and calls are kept', parseCount)
    .option('--delivery-days <days>', 'how long the delivery log is kept', parseCount);

const settingsJson = ({ name, eventDays, deliveryDays }: Settings, alertWebhookId?: string | null) =>
  fieldsJson({}, { name, 'retention.eventDays': eventDays, 'retention.deliveryDays': deliveryDays, alertWebhookId });

const find = async (client: Client, reference: string) =>
  pick('workspace', await client.list<WorkspaceView>('/workspaces'), reference);

const showOne = (client: Client, options: { json?: boolean }, workspace: WorkspaceView) =>
  show(options, workspace, () => printTable([workspace], columns(client)));

export function workspaces(program: Command) {
  const group = program
    .command('workspaces')
    .alias('workspace')
    .description('Keep webhooks apart, each group with its retention and alerts');

  apiCommand(group, 'list', 'List workspaces', 'postern workspaces list')
    .alias('ls')
    .action(
      withClient(async (client, options) =>
        show(options, await client.list<WorkspaceView>('/workspaces'), (found) => printTable(found, columns(client))),
      ),
    );

  apiCommand(
    group,
    'use <workspace>',
    'Make it the workspace of the saved login',
    'postern workspaces use staging',
  ).action(
    withClient(async (client, options, reference) => {
      const workspace = await find(client, reference);
      const logins = readLogins();
      const login = logins.find(({ url }) => url === client.url);
      if (!login || process.env.POSTERN_API_KEY)
        throw new CliError('No saved login is in use. Set POSTERN_WORKSPACE instead.', 'invalid');
      Object.assign(login, {
        workspace: workspace.id,
        organization: (options.organization && workspace.organizationId) || login.organization,
      });
      writeLogins(logins);
      show(options, workspace, () => print(`Commands now use ${workspace.name}.`));
    }),
  );

  withRetention(
    apiCommand(group, 'create <name>', 'Create a workspace', 'postern workspaces create staging --event-days 7'),
  ).action(
    withClient<Settings>(async (client, options, name) =>
      showOne(client, options, await client.post('/workspaces', settingsJson({ ...options, name }))),
    ),
  );

  withRetention(
    apiCommand(
      group,
      'update <workspace>',
      'Change its name, retention or alert webhook',
      'postern workspaces update staging --alert-webhook alerts',
    ),
  )
    .option('--name <name>', 'a new name')
    .option('--alert-webhook <webhook>', 'the webhook on which alerts become events')
    .option('--no-alert-webhook', 'send alerts nowhere')
    .action(
      withClient<Settings>(async (client, options, reference) => {
        const { alertWebhook } = options;
        client.workspaceId = (await find(client, reference)).id;
        const alertWebhookId =
          alertWebhook === false ? null : alertWebhook && (await webhookIdOf(client, alertWebhook));
        const changed = await client.patch<WorkspaceView>(
          `/workspaces/${client.workspaceId}`,
          settingsJson(options, alertWebhookId),
        );
        show(options, changed, () => print(`Changed ${changed.name}.`));
      }),
    );

  apiCommand(
    group,
    'delete <workspace>',
    'Delete a workspace that has no webhooks',
    'postern workspaces delete staging',
  )
    .option(...yesOption)
    .action(
      withClient<{ yes?: boolean }>(async (client, options, reference) => {
        const { id, name } = await find(client, reference);
        const { effects } = await client.get<Deletion>(`/workspaces/${id}/deletion`);
        for (const line of describeEffects(effects)) note(line);
        await confirm(`Delete the workspace ${name}?`, options);
        await client.delete(`/workspaces/${id}`);
        show(options, { id, deleted: true }, () => print(`Deleted ${name}.`));
      }),
    );
}
