import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { BulkCount, BulkJobView } from '../../core/api/bulk.ts';
import { type BulkAction, countOf, includables, type LeftOut, units } from '../../core/api/left-out.ts';
import type { WorkspaceView } from '../../core/api/workspace.ts';
import { type BulkSelection, describeSelection } from '../../core/delivery/resend-text.ts';
import { type Client, emptyIfForbidden } from '../client.ts';
import { CliError, type Failure } from '../errors.ts';
import { confirm, yesOption } from '../input.ts';
import { note, print, printJson, show, styled } from '../output.ts';
import { collectList } from '../parsers.ts';
import { startProgress } from '../progress.ts';
import { listNames } from '../resolve.ts';
import { type FilterOptions, filterOf } from './filter.ts';
import { noteRecovery } from './recovery.ts';

const POLL_MS = 400;

export interface BulkOptions {
  all?: boolean;
  dryRun?: boolean;
  include?: string[];
  wait: boolean;
  yes?: boolean;
  json?: boolean;
}

const WORDS: Record<BulkAction, { verb: string; done: string }> = {
  replay: { verb: 'Replay', done: 'Replayed' },
  redeliver: { verb: 'Redeliver', done: 'Queued again:' },
  resume: { verb: 'Resume', done: 'Resumed' },
  cancel: { verb: 'Cancel', done: 'Cancelled' },
};

export const includeOption = () =>
  new Option('--include <kinds>', `also take what is left out by default: ${includables.join(', ')}`).argParser(
    collectList,
  );

export const explainLeftOut = (leftOut: LeftOut) =>
  leftOut.map(({ reason, message }) => {
    if (reason === 'flow_only') return `${message} Add --run-flow to run it.`;
    return includables.some((kind) => kind === reason) ? `${message} Add --include ${reason} to take them.` : message;
  });

export const withBulk = (command: Command) =>
  command
    .option('--all', 'everything in the workspace, where no filter is given')
    .option('--dry-run', 'only count what matches')
    .option('--no-wait', 'start the bulk job and return')
    .option(...yesOption);

export async function watchJob(client: Client, started: BulkJobView, options: { json?: boolean }) {
  const unit = units[started.action];
  const progress = startProgress();
  let job = started;
  while (job.status === 'running') {
    progress.update(`${job.applied + job.passedOver} of ${countOf(unit, job.total)}`);
    await sleep(POLL_MS);
    job = await client.get(`/bulk-jobs/${job.id}`);
  }
  progress.clear();
  show(options, job, ({ action, applied, total, leftOut }) => {
    const done = applied < total ? `${applied} of ${countOf(unit, total)}` : countOf(unit, applied);
    print(`${WORDS[action].done} ${done}.`);
    for (const line of explainLeftOut(leftOut)) print(line);
  });
  if (job.status === 'stopped') throw new CliError('The bulk job was stopped before its end.');
  if (job.applied === 0 && job.passedOver > 0) throw new CliError('The bulk job left out everything that it matched.');
}

async function noteSelection(client: Client, selection: BulkSelection) {
  const [webhooks, workspaces] = await Promise.all([
    listNames(client).catch(emptyIfForbidden),
    client.list<WorkspaceView>('/workspaces').catch(emptyIfForbidden),
  ]);
  const { workspaceId } = client;
  const name = workspaces.find(({ id, isDefault }) => (workspaceId ? id === workspaceId : isDefault))?.name;
  const facts = describeSelection(selection, webhooks, `the workspace ${name ?? workspaceId ?? 'in use'}`);
  for (const [label, value] of Object.entries(facts)) if (value) note(styled('dim', label.padEnd(10)), value);
}

export async function runBulk(client: Client, options: BulkOptions, selection: BulkSelection) {
  const asked = { ...selection, include: options.include };
  const counted = await client.post<BulkCount>('/bulk-jobs/count', asked);
  // Events that arrive while the question is open were not part of it.
  const request = { ...asked, filter: { ...asked.filter, to: counted.to } };
  const things = countOf(units[request.action], counted.count);
  await noteSelection(client, request);
  if (request.action === 'replay' || request.action === 'redeliver')
    await noteRecovery(client, request.filter, request.destinationIds);
  if (options.dryRun || counted.count === 0) {
    return show(options, counted, () => {
      for (const line of [`The filter matches ${things}.`, ...explainLeftOut(counted.leftOut)]) print(line);
    });
  }
  if (!options.yes) for (const line of explainLeftOut(counted.leftOut)) note(line);
  await confirm(`${WORDS[request.action].verb} ${things}?`, options);

  const job = await client.post<BulkJobView>('/bulk-jobs', request);
  if (!options.wait) return show(options, job, () => print(job.id));
  note(`Started ${job.id}. It goes on if you leave; "postern bulk-jobs stop ${job.id}" stops it.`);
  await watchJob(client, job, options);
}

/** A command acts on ids or on a filter. Neither, or both, is more likely a slip than a wish. */
export async function selectionFilter(client: Client, options: FilterOptions & BulkOptions, ids: string[]) {
  const filter = await filterOf(client, options);
  const isNarrowed = Object.entries(filter).some(([name, value]) => name !== 'workspaceId' && value);
  if (ids.some((id) => !id.trim())) throw new CliError('An id is empty.', 'invalid');
  if (ids.length > 0 && (isNarrowed || options.all || options.dryRun || options.include)) {
    throw new CliError('Ids cannot be combined with a filter, --all, --include or --dry-run.', 'invalid');
  }
  if (ids.length === 0 && !isNarrowed && !options.all)
    throw new CliError('Give ids, a filter such as --webhook, or --all.', 'invalid');
  return filter;
}

const OF_ONE_ID: Failure[] = ['notFound', 'conflict', 'invalid'];

/** One id after another. A refused id is reported and the rest go on; any other failure stops there. */
export async function actOnEach<T>(
  { json }: { json?: boolean },
  given: string[],
  act: (id: string) => Promise<T>,
  forPeople: (result: T, id: string) => void,
) {
  const ids = [...new Set(given)];
  const results: T[] = [];
  const refusals: CliError[] = [];
  try {
    for (const [index, id] of ids.entries()) {
      try {
        const result = await act(id);
        results.push(result);
        if (!json) forPeople(result, id);
      } catch (error) {
        if (ids.length === 1 || !(error instanceof CliError)) throw error;
        if (!OF_ONE_ID.includes(error.failure)) {
          note(`Stopped at ${id}. Not tried: ${ids.slice(index + 1).join(', ') || 'none'}.`);
          throw error;
        }
        refusals.push(error);
        note(`${id} was refused: ${error.message}`);
      }
    }
  } finally {
    if (json && results.length > 0) printJson(results);
  }
  if (refusals[0]) throw new CliError(`Refused ${refusals.length} of ${ids.length} ids.`, refusals[0].failure);
  return results;
}
