// The schemas are loaded only by these commands, so that the others start sooner.
import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { Client } from '../client.ts';
import { apiCommand, localCommand, withClient } from '../define.ts';
import { CliError, messageOf } from '../errors.ts';
import { note, printJson, printLines } from '../output.ts';
import type { ApplyOptions } from '../settings-file/apply.ts';

async function exportTo(client: Client, { output = '-', json }: { output?: string; json?: boolean }) {
  const { exportSettings } = await import('../settings-file/export.ts');
  const { values, yaml, variables } = await exportSettings(client);
  if (output !== '-') {
    await writeFile(output, json ? `${JSON.stringify(values, null, 2)}\n` : yaml).catch((error: unknown) => {
      throw new CliError(`Cannot write ${output}: ${messageOf(error)}`);
    });
    note(`Wrote ${output}.`);
  } else if (json) printJson(values);
  else if (process.stdout.isTTY) printLines(yaml.trimEnd());
  else process.stdout.write(yaml);
  if (variables.length > 0)
    note(`Secrets are not exported. In their place are these variables: ${variables.join(', ')}`);
}

export function settingsFile(program: Command) {
  apiCommand(
    program,
    'export',
    "Print a workspace's webhooks, destinations, flows and links as YAML",
    'postern export > postern.yaml',
    'postern export --workspace staging --output staging.yaml',
  )
    .option('-o, --output <file>', 'write it here, and leave the file alone if the export fails')
    .action(withClient(exportTo));

  apiCommand(
    program,
    'apply [file]',
    'Make a workspace match a settings file, by default postern.yaml',
    'postern apply --dry-run',
    'STRIPE_SECRET=… postern apply postern.yaml --prune',
    'postern apply production.yaml --workspace production --dry-run',
  )
    .option('--dry-run', 'check and show the difference, but change nothing')
    .option('--exit-code', 'a dry run that exits with 1 if there is a difference')
    .option('--prune', 'also delete what is not in the file, unless it has undelivered events or unfinished runs')
    .option('-y, --yes', 'at a terminal, do not ask before deleting')
    .action(
      withClient<ApplyOptions, [string?]>(async (client, options, file = 'postern.yaml') => {
        const { applySettings } = await import('../settings-file/apply.ts');
        await applySettings(client, file, options);
      }),
    );

  localCommand(
    program,
    'schema',
    'Print the JSON Schema of the settings file',
    'postern schema > postern.schema.json',
  ).action(async () => printJson((await import('../../core/settings-file/schema.ts')).settingsJsonSchema()));
}
