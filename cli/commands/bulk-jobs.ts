import type { Command } from 'commander';
import type { BulkJobView } from '../../core/api/bulk.ts';
import { apiCommand, segment, withClient } from '../define.ts';
import { watchJob } from '../events/bulk.ts';
import { type Columns, printTable, show } from '../output.ts';
import { limitOption } from '../parsers.ts';
import { statusPart, timePart } from '../views/parts.ts';

const columns: Columns<BulkJobView> = {
  id: ({ id }) => id,
  started: ({ createdAt }) => timePart(createdAt),
  action: ({ action }) => action,
  status: ({ status }) => statusPart(status),
  applied: ({ applied, total }) => `${applied} of ${total}`,
  'left out': ({ leftOut }) => leftOut.map(({ reason, count }) => `${count} ${reason}`).join(', '),
};

export function bulkJobs(program: Command) {
  const group = program.command('bulk-jobs').description('Follow and stop replays, redeliveries and cancellations');

  apiCommand(group, 'list', 'List the bulk jobs of the last 30 days', 'postern bulk-jobs list')
    .alias('ls')
    .addOption(limitOption())
    .action(
      withClient<{ limit: number }>(async (client, options) => {
        const jobs = await client.list<BulkJobView>('/bulk-jobs', { workspaceId: client.workspaceId }, options.limit);
        show(options, jobs, () => printTable(jobs, columns, 'No bulk jobs.'));
      }),
    );

  apiCommand(group, 'watch <job>', "Show a bulk job's progress until it ends", 'postern bulk-jobs watch bulk_…').action(
    withClient(async (client, options, id) => watchJob(client, await client.get(`/bulk-jobs/${segment(id)}`), options)),
  );

  apiCommand(
    group,
    'stop <job>',
    'Stop a bulk job; what it has done stays done',
    'postern bulk-jobs stop bulk_…',
  ).action(
    withClient(async (client, options, id) =>
      show(options, await client.post<BulkJobView>(`/bulk-jobs/${segment(id)}/stop`), (job) =>
        printTable([job], columns),
      ),
    ),
  );
}
