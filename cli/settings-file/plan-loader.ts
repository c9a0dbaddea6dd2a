import DataLoader from 'dataloader';
import pMap from 'p-map';
import type { PlanBatch, PlanRequest } from '../../core/api/plan.ts';
import { settingsLimits } from '../../core/limits.ts';
import { ApiError, type Client } from '../client.ts';
import { CONCURRENCY } from './workspace.ts';

const BATCH_BYTES = settingsLimits.requestBytes / 2;

/** A request that is larger than a batch goes alone, so that its refusal is its own. */
function inBatches(requests: readonly PlanRequest[]) {
  const batches: PlanRequest[][] = [];
  let bytes = 0;
  for (const request of requests) {
    const size = Buffer.byteLength(JSON.stringify(request));
    const last = batches.at(-1);
    if (last && last.length < settingsLimits.plansPerBatch && bytes + size <= BATCH_BYTES) {
      last.push(request);
      bytes += size;
    } else {
      batches.push([request]);
      bytes = size;
    }
  }
  return batches;
}

async function send(client: Client, plans: PlanRequest[]): Promise<PlanBatch['data']> {
  try {
    return (await client.post<PlanBatch>('/plans/batch', { workspaceId: client.workspaceId, plans })).data;
  } catch (error) {
    if (!(error instanceof ApiError) || error.failure !== 'invalid') throw error;
    // One entry that cannot even be read spoils its batch. Alone, each gets its own answer.
    if (plans.length > 1) return (await pMap(plans, (plan) => send(client, [plan]), { concurrency: 1 })).flat();
    return [{ problems: [{ path: '', message: error.message }] }];
  }
}

/** Gathers the plans that are asked for at the same moment into a few requests. */
export const planLoader = (client: Client) =>
  new DataLoader(
    async (requests: readonly PlanRequest[]) =>
      (await pMap(inBatches(requests), (plans) => send(client, plans), { concurrency: CONCURRENCY })).flat(),
    { cache: false },
  );
