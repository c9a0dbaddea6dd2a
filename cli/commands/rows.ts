import type { Command } from 'commander';
import type { RowSend } from '../../core/api/row-send.ts';
import type { RowCondition, RowPage, View } from '../../core/api/view.ts';
import { settingsLimits } from '../../core/limits.ts';
import { stringifyValue } from '../../core/payloads/value.ts';
import { describeCondition } from '../../core/rows/operators.ts';
import { readPage, type ShownPage, type ShownRow, textOfCell } from '../../core/rows/page.ts';
import type { Client } from '../client.ts';
import { apiCommand, segment, withClient } from '../define.ts';
import { CliError } from '../errors.ts';
import { readInputText } from '../files.ts';
import { confirm, yesOption } from '../input.ts';
import { clip, note, printJsonText, printTable, show, styled } from '../output.ts';
import { idempotencyKeyOption, limitOption } from '../parsers.ts';
import { pick } from '../resolve.ts';
import { each, type NarrowingOptions, parseKey, resolveView, withNarrowing, withWhere } from '../rows/options.ts';
import { followSend, printSend, sendColumns } from '../rows/sends.ts';
import { counted } from '../views/parts.ts';

type Options = NarrowingOptions & { json?: boolean; wait: boolean; to?: string; yes?: boolean; limit: number };
type SendOptions = Options & { key?: unknown[]; keysFrom?: string; all?: boolean; idempotencyKey?: string };

const waitOption = ['--no-wait', 'print the job at once, without waiting for its outcome'] as const;
const toOption = ['--to <destination>', 'needed if the view has several'] as const;

async function list(client: Client, { where, sort, limit, json }: Options, reference: string) {
  const view = await resolveView(client, reference);
  const rows: ShownRow[] = [];
  let page: ShownPage | undefined;
  do {
    const wanted = Math.min(limit - rows.length, settingsLimits.pageSize);
    const body: object = { filter: where, sort, limit: wanted, cursor: page?.nextCursor };
    page = readPage(await (await client.send('POST', `/views/${view.id}/rows`, { body })).text());
    rows.push(...page.data);
  } while (page.nextCursor && rows.length < limit);

  if (json) return printJsonText(stringifyValue(rows));
  const cells = view.columns.map((name) => [name, (row: ShownRow) => clip(textOfCell(row, name), 60)] as const);
  printTable(rows, Object.fromEntries(cells), 'No rows match.');
  if (page.nextCursor) note(styled('dim', `The first ${rows.length} of ${totalOf(page)}. --limit fetches more.`));
}

const totalOf = ({ total, totalIsExact }: Pick<RowPage, 'total' | 'totalIsExact'>) =>
  `${totalIsExact ? '' : 'more than '}${counted(total, 'row')}`;

function destinationOf({ name, destinations }: View, reference: string | undefined) {
  if (reference !== undefined) return pick('destination', destinations, reference);
  const [only, ...others] = destinations.filter(({ enabled }) => enabled);
  if (!only)
    throw new CliError(`${name} has no enabled destination. Add one with: postern views add-destination`, 'conflict');
  if (others.length === 0) return only;
  throw new CliError(`Choose with --to: ${[only, ...others].map((one) => one.name).join(', ')}.`, 'invalid');
}

async function keysOf({ key, keysFrom }: SendOptions) {
  if (keysFrom === undefined) return key;
  const lines = (await readInputText(keysFrom)).split(/[\r\n]+/).filter((line) => line.trim());
  return [...(key ?? []), ...lines.map(parseKey)];
}

async function send(client: Client, options: SendOptions, reference: string) {
  const { where: filter, all } = options;
  const keys = await keysOf(options);
  if (keys ? all : !(all || filter))
    throw new CliError('Choose the rows with --key, --keys-from, --where or --all.', 'invalid');
  const view = await resolveView(client, reference);
  const destination = destinationOf(view, options.to);
  if (!options.yes) {
    const count = totalOf(await client.post(`/views/${view.id}/rows`, { filter, keys, limit: 1 }));
    const chosen = keys ? `, from the ${counted(keys.length, 'key')} given,` : '';
    const where = filter ? ` where ${filter.map((each) => describeCondition(each as RowCondition)).join(' and ')}` : '';
    await confirm(`Send ${count} of ${view.name}${chosen}${where} to ${destination.name}?`, options);
  }
  const request = { destinationId: destination.id, filter, ...(keys ? { keys } : { all: true }) };
  const sending = { body: request, idempotencyKey: options.idempotencyKey };
  await followSend(client, await client.call('POST', `/views/${view.id}/sends`, sending), options);
}

export function rows(program: Command) {
  const group = program.command('rows').description("Browse a view's rows, and send them to a destination");

  withNarrowing(apiCommand(group, 'list <view>', 'Show rows', "postern rows list contacts --where 'city != Utrecht'"))
    .alias('ls')
    .addOption(limitOption())
    .action(withClient<Options>(list));

  withWhere(
    apiCommand(
      group,
      'send <view>',
      'Send rows as one document',
      "postern rows send contacts --where 'city != Utrecht' --to mailer",
      'postern rows send contacts --key 12 --key 15 --yes',
    ),
  )
    .option('--key <key>', 'a row by its primary key, or a JSON list for a composite key; repeatable', each(parseKey))
    .option('--keys-from <file>', 'one key a line; - is standard input')
    .option('--all', 'every row of the view')
    .option(...toOption)
    .option(...waitOption)
    .option(...yesOption)
    .addOption(idempotencyKeyOption())
    .action(withClient<SendOptions>(send));

  apiCommand(group, 'test <view>', 'Send one made-up row', 'postern rows test contacts --to mailer')
    .option(...toOption)
    .option(...waitOption)
    .action(
      withClient<Options>(async (client, options, reference) => {
        const view = await resolveView(client, reference);
        const destinationId = destinationOf(view, options.to).id;
        await followSend(client, await client.post(`/views/${view.id}/test`, { destinationId }), options);
      }),
    );

  apiCommand(group, 'log <view>', "List a view's sends, newest first", 'postern rows log contacts')
    .addOption(limitOption())
    .action(
      withClient<Options>(async (client, options, reference) => {
        const view = await resolveView(client, reference);
        const sends = await client.list<RowSend>(`/views/${view.id}/sends`, {}, options.limit);
        show(options, sends, () => printTable(sends, sendColumns(view), 'Nothing has been sent.'));
      }),
    );

  apiCommand(group, 'status <send>', 'Show a send with its attempts', 'postern rows status send_…').action(
    withClient(async (client, options, id) =>
      show(options, await client.get<RowSend>(`/row-sends/${segment(id)}`), printSend),
    ),
  );

  apiCommand(
    group,
    'resend <send>',
    'Send the same document again, or retry a failed read',
    'postern rows resend send_…',
  )
    .option(...waitOption)
    .action(
      withClient<Options>(async (client, options, id) =>
        followSend(client, await client.post(`/row-sends/${segment(id)}/resend`), options),
      ),
    );

  apiCommand(group, 'cancel <send>', 'Stop a send', 'postern rows cancel send_…').action(
    withClient(async (client, options, id) =>
      show(options, await client.post<RowSend>(`/row-sends/${segment(id)}/cancel`), printSend),
    ),
  );
}
