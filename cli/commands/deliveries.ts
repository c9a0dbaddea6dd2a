import type { Command } from 'commander';
import type { z } from 'zod';
import type { deadLetterGroupSchema, Delivery, DeliverySummary } from '../../core/api/delivery.ts';
import { describeAction } from '../../core/delivery/resend-text.ts';
import type { Client } from '../client.ts';
import { apiCommand, segment, withClient } from '../define.ts';
import { CliError } from '../errors.ts';
import { actOnEach, type BulkOptions, includeOption, runBulk, selectionFilter, withBulk } from '../events/bulk.ts';
import { type FilterOptions, filterOf, statusOption, withDeliveryFilter } from '../events/filter.ts';
import { noteRecoveryOfIds } from '../events/recovery.ts';
import { clip, print, printJson, printTable } from '../output.ts';
import { limitOption } from '../parsers.ts';
import { deliveryColumns, loadNames, printDelivery } from '../views/history.ts';
import { noteLimit, printBody, timePart } from '../views/parts.ts';

const lister = (status?: 'failed') =>
  withClient<FilterOptions & { limit: number }>(async (client, options) => {
    const filter = { ...(await filterOf(client, options)), ...(status && { status }) };
    const found = await client.list<DeliverySummary>('/deliveries', filter, options.limit);
    if (options.json) return printJson(found);
    printTable(found, deliveryColumns(await loadNames(client)), status ? 'No dead letters.' : 'No deliveries match.');
    noteLimit(found, options.limit);
  });

/** Someone may have redelivered it since it was listed, and dismissing it then would cancel that. */
async function checkIsDeadLetter(client: Client, id: string) {
  const { status } = await client.get<Delivery>(`/deliveries/${segment(id)}`);
  if (status !== 'failed') throw new CliError(`${id} is ${status}, so it is no dead letter.`, 'conflict');
}

const actor = (action: 'redeliver' | 'cancel', status?: 'failed') =>
  withClient<FilterOptions & BulkOptions, [string[]]>(async (client, options, ids) => {
    const filter = await selectionFilter(client, options, ids);
    if (ids.length === 0) return runBulk(client, options, { action, filter: { ...filter, ...(status && { status }) } });

    for (const id of status ? ids : []) await checkIsDeadLetter(client, id);
    if (action === 'redeliver') await noteRecoveryOfIds(client, 'deliveries', ids);
    await actOnEach(
      options,
      ids,
      (id) => client.post<Delivery>(`/deliveries/${segment(id)}/${action}`),
      (delivery, id) => print(describeAction(action, delivery, id)),
    );
  });

export function deliveries(program: Command) {
  const group = program.command('deliveries').alias('delivery').description('Inspect, redeliver and cancel deliveries');

  withDeliveryFilter(
    apiCommand(
      group,
      'list',
      'List deliveries, newest first',
      'postern deliveries list --destination orders/billing --status pending',
    ),
  )
    .alias('ls')
    .option(...statusOption)
    .addOption(limitOption())
    .action(lister());

  apiCommand(group, 'show <delivery>', 'Show a delivery with its attempts', 'postern deliveries show dlv_…').action(
    withClient(async (client, options, id) => {
      const delivery = await client.get<Delivery>(`/deliveries/${segment(id)}`);
      if (options.json) printJson(delivery);
      else printDelivery(delivery, await loadNames(client));
    }),
  );

  apiCommand(group, 'body <delivery>', 'Print the bytes that a delivery sends', 'postern deliveries body dlv_…').action(
    withClient(async (client, _, id) => printBody(await client.send('GET', `/deliveries/${segment(id)}/body`))),
  );

  withBulk(
    withDeliveryFilter(
      apiCommand(
        group,
        'redeliver [deliveries...]',
        'Send the same bytes again; by filter, failed ones unless --status says otherwise',
        'postern deliveries redeliver dlv_…',
        'postern deliveries redeliver --webhook orders --status delivered --since 1h',
      ),
    ),
  )
    .option(...statusOption)
    .addOption(includeOption())
    .action(actor('redeliver'));

  withBulk(
    withDeliveryFilter(
      apiCommand(
        group,
        'cancel [deliveries...]',
        'Stop deliveries; by filter, pending ones unless --status says otherwise',
        'postern deliveries cancel --destination orders/billing',
      ),
    ),
  )
    .option(...statusOption)
    .action(actor('cancel'));
}

async function summarize(client: Client, options: FilterOptions & { json?: boolean }) {
  const filter = await filterOf(client, options);
  const { data } = await client.get<{ data: z.output<typeof deadLetterGroupSchema>[] }>('/dead-letters', filter);
  if (options.json) return printJson(data);
  const nameOf = await loadNames(client);
  printTable(
    data,
    {
      count: ({ count }) => count,
      destination: ({ webhookId, destinationId }) => `${nameOf(webhookId)}/${nameOf(destinationId)}`,
      cause: ({ cause }) => cause,
      'last failed': ({ lastFailedAt }) => timePart(lastFailedAt),
      reason: ({ reason }) => clip(reason, 200),
    },
    'No dead letters.',
  );
}

export function deadLetters(program: Command) {
  const group = program.command('dead-letters').description('See failed deliveries, and redeliver or dismiss them');

  withDeliveryFilter(
    apiCommand(group, 'summary', 'Count dead letters by destination and reason', 'postern dead-letters summary'),
  ).action(withClient(summarize));

  withDeliveryFilter(
    apiCommand(group, 'list', 'List dead letters, newest first', 'postern dead-letters list --webhook orders'),
  )
    .alias('ls')
    .addOption(limitOption())
    .action(lister('failed'));

  withBulk(
    withDeliveryFilter(
      apiCommand(
        group,
        'redeliver [deliveries...]',
        'Send dead letters again, each with a fresh run of retries',
        'postern dead-letters redeliver --destination orders/billing',
        'postern dead-letters redeliver --all --yes',
      ),
    ),
  )
    .addOption(includeOption())
    .action(actor('redeliver', 'failed'));

  withBulk(
    withDeliveryFilter(
      apiCommand(group, 'dismiss [deliveries...]', 'Give dead letters up', 'postern dead-letters dismiss --until 30d'),
    ),
  ).action(actor('cancel', 'failed'));
}
