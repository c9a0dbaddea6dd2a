import type { Command } from 'commander';
import type { DestinationView } from '../../core/api/destination.ts';
import type { View } from '../../core/api/view.ts';
import { describeCondition } from '../../core/rows/operators.ts';
import { apiCommand, withClient } from '../define.ts';
import { type FieldOptions, fieldsJson, withFields } from '../fields.ts';
import { readSecret, type SecretOptions, withSecret, yesOption } from '../input.ts';
import { type Columns, print, printFields, printTable, show, styled } from '../output.ts';
import { collectList } from '../parsers.ts';
import { listViews, type NarrowingOptions, resolveView, withNarrowing } from '../rows/options.ts';
import { destinationColumns, printDestination } from '../views/settings.ts';
import { forceOption, remove } from './destinations.ts';
import { resolveSource, schemaOption } from './sources.ts';

type ViewOptions = NarrowingOptions & FieldOptions & { name?: string; columns?: string[]; schema?: string };

const tableOf = ({ schema, table }: View) => (schema ? `${schema}.${table}` : table);

const columns: Columns<View> = {
  id: ({ id }) => id,
  name: ({ name }) => name,
  table: tableOf,
  destinations: ({ destinations }) => destinations.map(({ name }) => name).join(', '),
};

function printView(view: View) {
  printFields({
    View: styled('bold', view.name),
    Id: view.id,
    Table: tableOf(view),
    Columns: view.columns.join(', '),
    Filter: view.filter.map(describeCondition).join(', and '),
    Sort: view.sort.map(({ column, direction }) => `${column} ${direction}`).join(', '),
  });
  print();
  printTable(
    view.destinations,
    destinationColumns,
    'It has no destinations. Add one with: postern views add-destination',
  );
}

const withSettings = (command: Command) =>
  withNarrowing(withFields(command))
    .option('--name <name>', "by default the table's")
    .option('--columns <names>', 'the only ones to show and send', collectList);

const settingsOf = ({ name, columns, where, sort }: ViewOptions) => ({ name, columns, filter: where, sort });

export function views(program: Command) {
  const group = program.command('views').alias('view').description('Choose the rows that may be sent, and where to');

  apiCommand(group, 'list', 'List views', 'postern views list')
    .alias('ls')
    .action(
      withClient(async (client, options) =>
        show(options, await listViews(client), (found) => printTable(found, columns, 'No views.')),
      ),
    );

  apiCommand(group, 'show <view>', 'Show a view with its destinations', 'postern views show contacts').action(
    withClient(async (client, options, view) => show(options, await resolveView(client, view), printView)),
  );

  withSettings(
    apiCommand(
      group,
      'create <source> <table>',
      'Create a view of a table',
      "postern views create crm contacts --columns id,email,city --where 'subscribed = true'",
    ),
  )
    .option(...schemaOption)
    .action(
      withClient<ViewOptions, [string, string]>(async (client, options, source, table) => {
        const { name = table, schema } = options;
        const dataSourceId = (await resolveSource(client, source)).id;
        const fields = fieldsJson(options, { ...settingsOf(options), name, dataSourceId, table, schema });
        show(options, await client.post<View>('/views', fields), printView);
      }),
    );

  withSettings(
    apiCommand(
      group,
      'update <view>',
      'Replace its name, columns, filter or sort',
      "postern views update contacts --sort 'signed_up desc'",
      "postern views update contacts --set 'filter=[]'",
    ),
  ).action(
    withClient<ViewOptions>(async (client, options, view) => {
      const path = `/views/${(await resolveView(client, view)).id}`;
      show(options, await client.patch<View>(path, fieldsJson(options, settingsOf(options))), printView);
    }),
  );

  withSecret(
    withFields(
      apiCommand(
        group,
        'add-destination <view> <url>',
        'Add a destination; `postern destinations` then takes its id',
        'postern views add-destination contacts https://example.com/import --name mailer',
      ),
    ),
    'your own signing secret',
  )
    .option('--name <name>', "by default the URL's host")
    .action(
      withClient<ViewOptions & SecretOptions, [string, string]>(async (client, options, view, url) => {
        const path = `/views/${(await resolveView(client, view)).id}/destinations`;
        const fields = fieldsJson(options, { url, name: options.name, signingSecret: await readSecret(options) });
        show(options, await client.post<DestinationView>(path, fields), printDestination);
      }),
    );

  apiCommand(group, 'delete <view>', 'Delete a view with its destinations and log', 'postern views delete contacts')
    .option(...forceOption)
    .option(...yesOption)
    .action(
      withClient(async (client, options, view) => {
        const { id, name } = await resolveView(client, view);
        await remove(client, options, 'views', id, name);
      }),
    );
}
