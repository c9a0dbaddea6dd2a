import type { Command } from 'commander';
import type { LogLine, RunSummary } from '../../core/api/run.ts';
import type { Client } from '../client.ts';
import { apiCommand, segment, withClient } from '../define.ts';
import { actOnEach, type BulkOptions, includeOption, runBulk, selectionFilter, withBulk } from '../events/bulk.ts';
import { type FilterOptions, filterOf, typeOption, webhookOption, withSpan } from '../events/filter.ts';
import { confirm, yesOption } from '../input.ts';
import { type Columns, print, printJson, printTable } from '../output.ts';
import { collectList, limitOption } from '../parsers.ts';
import { loadNames, type Names } from '../views/history.ts';
import { counted, noteLimit } from '../views/parts.ts';
import { logColumns, runColumns, type RunOptions, showRun } from '../views/runs.ts';

const withRunFilter = (command: Command) =>
  withSpan(command.option(...webhookOption).option(...typeOption)).option(
    '--correlation-id <id>',
    'only what this event set off',
  );

const listing = <T>(path: string, columns: (nameOf: Names) => Columns<T>, whenEmpty: string) =>
  withClient<FilterOptions & { limit: number }>(async (client, options) => {
    const filter = await filterOf(client, options);
    if (options.correlationId) delete filter['workspaceId'];
    const items = await client.list<T>(path, filter, options.limit);
    if (options.json) return printJson(items);
    printTable(items, columns(await loadNames(client)), whenEmpty);
    noteLimit(items, options.limit);
  });

const actOnRuns = (client: Client, options: { json?: boolean }, ids: string[], action: string, body?: object) =>
  actOnEach(
    options,
    ids,
    (id) => client.post<RunSummary>(`/runs/${segment(id)}/${action}`, body),
    ({ id, status }) =>
      print(`${id} is ${action === 'cancel' && status === 'pending' ? 'finishing its step' : status}.`),
  );

async function resume(client: Client, options: FilterOptions & BulkOptions & { latestFlow?: boolean }, ids: string[]) {
  const { latestFlow } = options;
  const filter = await selectionFilter(client, options, ids);
  if (ids.length === 0) return runBulk(client, options, { action: 'resume', filter, latestFlow });
  await actOnRuns(client, options, ids, 'resume', { latestFlow });
}

export function runs(program: Command) {
  const group = program.command('runs').alias('run').description('Inspect, resume and cancel the runs of flows');

  withRunFilter(apiCommand(group, 'list', 'List runs, newest first', 'postern runs list --status failed --since 2h'))
    .alias('ls')
    .option('--status <statuses>', 'pending, succeeded, rejected, failed, cancelled', collectList)
    .addOption(limitOption())
    .action(listing('/runs', runColumns, 'No runs match.'));

  apiCommand(group, 'show <run>', 'Show a run with its steps', 'postern runs show run_… --data')
    .option('--data', "also show each step's input and output")
    .option('--node <id>', 'only the steps of this node')
    .action(
      withClient<RunOptions>(async (client, options, id) =>
        showRun(client, await client.send('GET', `/runs/${segment(id)}`, { query: { nodeId: options.node } }), options),
      ),
    );

  withBulk(
    withRunFilter(
      apiCommand(
        group,
        'resume [runs...]',
        'Resume failed runs from the steps that failed',
        'postern runs resume run_…',
        'postern runs resume --webhook orders --since 1d --latest-flow',
      ),
    ),
  )
    .option('--latest-flow', "go on under today's flow, and not the one that each started with")
    .addOption(includeOption())
    .action(withClient(resume));

  apiCommand(group, 'cancel <runs...>', 'Cancel pending or failed runs', 'postern runs cancel run_…')
    .option(...yesOption)
    .action(
      withClient<{ yes?: boolean }, [string[]]>(async (client, options, ids) => {
        await confirm(`Cancel ${counted(ids.length, 'run')} for good: ${ids.join(', ')}?`, options);
        await actOnRuns(client, options, ids, 'cancel');
      }),
    );
}

export function logs(program: Command) {
  withRunFilter(
    apiCommand(program, 'logs', 'List the warnings and errors of runs', 'postern logs --correlation-id evt_…'),
  )
    .option('--level <levels>', 'warning, error', collectList)
    .addOption(limitOption())
    .action(listing<LogLine>('/logs', logColumns, 'No warnings or errors match.'));
}
