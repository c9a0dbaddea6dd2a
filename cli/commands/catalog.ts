import type { Command } from 'commander';
import { jsonOption } from '../connection.ts';
import { localCommand } from '../define.ts';
import { printTable, show } from '../output.ts';

export function catalog(program: Command) {
  localCommand(program, 'providers', 'List the providers whose signatures Postern checks', 'postern providers')
    .option(...jsonOption)
    .action(async (options: { json?: boolean }) => {
      const { providers } = await import('../../core/providers/index.ts');
      const rows = Object.values(providers).map(({ name, title, setup }) => ({ name, title, setup }));
      show(options, rows, () =>
        printTable(rows, {
          name: ({ name }) => name,
          title: ({ title }) => title,
          'its secret': ({ setup }) => setup.split('\n')[0],
        }),
      );
    });

  localCommand(program, 'examples', 'List the example events', 'postern examples')
    .option(...jsonOption)
    .action(async (options: { json?: boolean }) => {
      const { examples } = await import('../../core/examples/index.ts');
      const rows = examples.map(({ name, provider, description }) => ({ name, provider, description }));
      show(options, rows, () =>
        printTable(rows, {
          name: ({ name }) => name,
          provider: ({ provider }) => provider,
          description: ({ description }) => description,
        }),
      );
    });
}
