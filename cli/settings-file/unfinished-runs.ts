// What the workspace's unfinished runs need, so that `--prune` can refuse before it writes.
import pMap from 'p-map';
import type { Run, RunSummary } from '../../core/api/run.ts';
import { describeFlow } from '../../core/flows/graph.ts';
import { type Client, emptyIfForbidden } from '../client.ts';
import { CONCURRENCY } from './workspace.ts';

/** A failed test does not count, since nobody has to resume it. */
export async function listUnfinishedRuns(client: Client, webhookId?: string) {
  const query = { workspaceId: client.workspaceId, webhookId, status: 'pending,failed' };
  const runs = await client.list<RunSummary>('/runs', query);
  return runs.filter(({ status, trigger }) => status === 'pending' || trigger !== 'test');
}

export async function readUnfinishedRuns(client: Client) {
  const runs: RunSummary[] = await listUnfinishedRuns(client).catch(emptyIfForbidden);
  const withSavedFlow = runs.filter(({ flowVersion }) => flowVersion !== null);
  const onePerFlow = new Map(withSavedFlow.map((run) => [`${run.webhookId} ${run.flowVersion}`, run]));
  const flowOf = async ({ id, webhookId }: RunSummary) => {
    const { flow } = await client.get<Run>(`/runs/${id}`);
    return flow ? [{ webhookId, ...describeFlow(flow) }] : [];
  };
  return { runs, flows: (await pMap(onePerFlow.values(), flowOf, { concurrency: CONCURRENCY })).flat() };
}

export type UnfinishedRuns = Awaited<ReturnType<typeof readUnfinishedRuns>>;
