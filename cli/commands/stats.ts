import type { Command } from 'commander';
import type { Stats } from '../../core/api/stats.ts';
import { apiCommand, withClient } from '../define.ts';
import { destinationOption, type FilterOptions, filterOf, webhookOption, withSpan } from '../events/filter.ts';
import { printTable, show } from '../output.ts';
import { parseSeconds } from '../parsers.ts';
import { timePart } from '../views/parts.ts';

const milliseconds = (value: number | undefined) => value !== undefined && `${Math.round(value)} ms`;

function printStats({ points, total }: Stats) {
  const busy = points.filter((point) => Object.values(point).some((count) => typeof count === 'number' && count > 0));
  const rows = [...busy.map((point) => ({ ...point, label: timePart(point.startsAt) })), { ...total, label: 'total' }];
  printTable(rows, {
    from: ({ label }) => label,
    accepted: ({ accepted }) => accepted,
    repeats: ({ deduplicated }) => deduplicated,
    refused: ({ refused }) => refused,
    released: ({ released }) => released,
    'not kept': ({ notKept }) => notKept,
    limited: ({ rateLimited }) => rateLimited,
    filtered: ({ filtered }) => filtered,
    attempts: ({ attempts }) => attempts,
    failed: ({ failedAttempts }) => failedAttempts,
    delivered: ({ delivered }) => delivered,
    dead: ({ deadLettered }) => deadLettered,
    p50: ({ latencyMs }) => milliseconds(latencyMs?.p50),
    p95: ({ latencyMs }) => milliseconds(latencyMs?.p95),
  });
}

export const stats = (program: Command) =>
  withSpan(
    apiCommand(
      program,
      'stats',
      'Show counts and latency, by default of the last 24 hours',
      'postern stats --webhook orders --since 7d --interval 1d',
    ),
  )
    .option(...webhookOption)
    .option(...destinationOption)
    .option('--interval <duration>', 'the span of one row', parseSeconds)
    .action(
      withClient<FilterOptions & { interval?: number }>(async (client, options) => {
        const query = { ...(await filterOf(client, options)), intervalSeconds: options.interval };
        show(options, await client.get<Stats>('/stats', query), printStats);
      }),
    );
