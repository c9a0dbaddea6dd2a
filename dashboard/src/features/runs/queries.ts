import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import type { Run } from '~core/api/run.ts';
import { parseJson } from '~core/payloads/value.ts';
import { type Query, queryString, request } from '~/api/client.ts';
import { LIVE_MS } from '~/api/queries.ts';

/** The steps' data keeps every digit. */
async function readRun(id: string, query: Query, signal: AbortSignal) {
  const response = await request('GET', `/runs/${encodeURIComponent(id)}${queryString(query)}`, { signal });
  return parseJson(await response.text()) as unknown as Run;
}

const isUnderWay = ({ status, steps }: Run) =>
  status === 'pending' || steps.some(({ target }) => target?.eventId && target.run?.status === 'pending');

const everyMs = (run: Run | undefined) =>
  run !== undefined && isUnderWay(run) && (run.waitingFor === 'delay' ? LIVE_MS : 1000);

export const useRun = (id: string | undefined) =>
  useQuery({
    queryKey: [`/runs/${id}`, {}],
    queryFn: ({ signal }) => readRun(id!, {}, signal),
    enabled: id !== undefined,
    refetchInterval: ({ state }) => everyMs(state.data),
  });

export function useSteps(id: string, nodeId: string | undefined) {
  const list = useInfiniteQuery({
    queryKey: [`/runs/${id}`, { nodeId }, 'pages'],
    queryFn: ({ pageParam: after, signal }) => readRun(id, { nodeId, after }, signal),
    initialPageParam: 0,
    getNextPageParam: (run) => run.moreStepsAfter,
    refetchInterval: ({ state }) => everyMs(state.data?.pages[0]),
  });
  return { ...list, data: list.data?.pages.flatMap(({ steps }) => steps) };
}
