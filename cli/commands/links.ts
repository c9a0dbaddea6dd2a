import { type Command, Option } from 'commander';
import type { LinkEnd, LinkView, NodeOrChain } from '../../core/api/link.ts';
import type { Client } from '../client.ts';
import { apiCommand, segment, withClient } from '../define.ts';
import { fieldsJson } from '../fields.ts';
import { confirm, yesOption } from '../input.ts';
import { type Columns, print, printTable, show } from '../output.ts';
import { parseSeconds } from '../parsers.ts';
import { isId, resolveId, webhookIdOf } from '../resolve.ts';
import { loadNames, type Names } from '../views/history.ts';
import { statusPart, timePart } from '../views/parts.ts';

interface Settings {
  mode?: string;
  timeout?: number;
  json?: boolean;
}

function endName({ webhookId, name, workspaceName }: LinkEnd, { source, target }: LinkView) {
  if (name === null) return webhookId;
  return source.workspaceId === target.workspaceId ? name : `${workspaceName}/${name}`;
}

const sourceName = (link: LinkView) =>
  endName(link.source, link) + (link.sourceNodeName ? ` (${link.sourceNodeName})` : '');

const columns: Columns<LinkView> = {
  id: ({ id, kind }) => (kind === 'tool' ? '(tool)' : id),
  from: sourceName,
  to: (link) => endName(link.target, link),
  mode: ({ mode, timeoutSeconds }) => (mode === 'sync' ? `sync, ${timeoutSeconds} s` : mode),
  state: ({ state }) => statusPart(state),
  fired: ({ firedCount }) => firedCount,
  last: ({ lastFiredAt }) => timePart(lastFiredAt),
  reason: ({ reason }) => reason,
};

const nodeOrChainColumns = (nameOf: Names): Columns<NodeOrChain> => ({
  kind: ({ kind }) => (kind === 'node' ? 'Webhook node' : 'chain'),
  from: ({ sourceName, name }) => `${sourceName} (${name})`,
  to: ({ targetId }) => nameOf(targetId),
});

const showOne = (options: Settings, link: LinkView) => show(options, link, () => printTable([link], columns));

const withWait = (command: Command) =>
  command
    .addOption(new Option('--mode <mode>', "whether to wait for the target's flow").choices(['sync', 'async']))
    .option('--timeout <duration>', 'the longest wait, such as 30s', parseSeconds);

async function targetIdOf(client: Client, reference: string, workspace?: string) {
  if (workspace === undefined || isId('wh', reference)) return webhookIdOf(client, reference);
  const workspaceId = await resolveId(client, 'workspace', 'ws', '/workspaces', workspace);
  return webhookIdOf(client, reference, workspaceId);
}

const changing = (fields: (options: Settings) => Record<string, unknown>) =>
  withClient<Settings>(async (client, options, id) =>
    showOne(options, await client.patch(`/links/${segment(id)}`, fieldsJson({}, fields(options)))),
  );

export function links(program: Command) {
  const group = program.command('links').alias('link').description("Let one webhook's events fire another");

  apiCommand(
    group,
    'list <webhook>',
    'List the links, Webhook nodes and chains from and to it',
    'postern links list orders',
  )
    .alias('ls')
    .action(
      withClient(async (client, options, webhook) => {
        const path = `/webhooks/${await webhookIdOf(client, webhook)}/links`;
        const all = await client.get<Record<'outgoing' | 'incoming', LinkView[]> & { nodesAndChains: NodeOrChain[] }>(
          path,
        );
        const own = [...all.outgoing, ...all.incoming];
        if (options.json || all.nodesAndChains.length === 0)
          return show(options, all, () => printTable(own, columns, 'No links.'));
        if (own.length > 0) {
          printTable(own, columns);
          print();
        }
        printTable(all.nodesAndChains, nodeOrChainColumns(await loadNames(client)));
      }),
    );

  withWait(
    apiCommand(
      group,
      'create <source> <target>',
      'Link two webhooks; it fires once both have internalCalls on',
      'postern links create orders invoices --target-workspace billing --mode async',
    ),
  )
    .option('--target-workspace <workspace>', "the target's workspace, if it is another")
    .option('--node <id>', "fire it with each answer of this AI node of the source's flow")
    .action(
      withClient<Settings & { targetWorkspace?: string; node?: string }, [string, string]>(
        async (client, options, source, target) => {
          const { mode, timeout: timeoutSeconds, node: sourceNodeId } = options;
          const sourceId = await webhookIdOf(client, source);
          const targetId = await targetIdOf(client, target, options.targetWorkspace);
          showOne(options, await client.post('/links', { sourceId, sourceNodeId, targetId, mode, timeoutSeconds }));
        },
      ),
    );

  withWait(
    apiCommand(group, 'update <link>', 'Change how a link waits', 'postern links update lnk_… --timeout 1m'),
  ).action(changing(({ mode, timeout }) => ({ mode, timeoutSeconds: timeout })));
  apiCommand(group, 'enable <link>', 'Let a link fire again', 'postern links enable lnk_…').action(
    changing(() => ({ enabled: true })),
  );
  apiCommand(group, 'disable <link>', 'Keep a link, but skip it', 'postern links disable lnk_…').action(
    changing(() => ({ enabled: false })),
  );

  apiCommand(group, 'delete <link>', 'Remove a link, from either end', 'postern links delete lnk_…')
    .option(...yesOption)
    .action(
      withClient<{ yes?: boolean }>(async (client, options, id) => {
        if (!options.yes) {
          const link = await client.get<LinkView>(`/links/${segment(id)}`);
          await confirm(`Remove the link from ${sourceName(link)} to ${endName(link.target, link)}?`, options);
        }
        await client.delete(`/links/${segment(id)}`);
        show(options, { id, deleted: true }, () => print(`Removed ${id}.`));
      }),
    );
}
