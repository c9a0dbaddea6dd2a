import type { Command } from 'commander';
import { apiCommand, withClient } from '../define.ts';
import { readInputText } from '../files.ts';
import { idempotencyKeyOption } from '../parsers.ts';
import { printBody } from '../views/parts.ts';

export const api = (program: Command) =>
  apiCommand(
    program,
    'api <path>',
    'Call any route below /api/v1, and print the reply',
    'postern api /metrics',
    `echo '{"priority": 3}' | postern api /webhooks/wh_… -X PATCH --input -`,
  )
    .option('-X, --method <method>', 'by default GET, or POST with --input')
    .option('--input <file>', 'the JSON body; - is standard input')
    .addOption(idempotencyKeyOption())
    .action(
      withClient<{ method?: string; input?: string; idempotencyKey?: string }>(
        async (client, { method, input, idempotencyKey }, path) => {
          const body = input && (await readInputText(input));
          const route = path.replace(/^\/?(api\/v1\/)?/, '/');
          await printBody(
            await client.send(method?.toUpperCase() ?? (input ? 'POST' : 'GET'), route, { body, idempotencyKey }),
          );
        },
      ),
    );
