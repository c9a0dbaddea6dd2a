import { queryOptions, useQuery } from '@tanstack/react-query';
import type { Page } from '~core/api/common.ts';
import type { DataSource } from '~core/api/data-source.ts';
import { isUnfinished, type RowSelection, type RowSend } from '~core/api/row-send.ts';
import type { RowCondition, RowSort, View } from '~core/api/view.ts';
import { readPage } from '~core/rows/page.ts';
import { request } from '~/api/client.ts';
import { LIVE_MS, useAll, useResource } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';

export const PAGE_ROWS = 50;
const FOLLOW_MS = 700;

export function useViews() {
  const { workspace, can } = useSession();
  return useAll<View>('/views', { workspaceId: workspace.id }, { enabled: can('rows:read') });
}

export function useSources() {
  const { workspace, can } = useSession();
  return useAll<DataSource>('/data-sources', { workspaceId: workspace.id }, { enabled: can('views:write') });
}

export interface Asked {
  filter: RowCondition[];
  sort: RowSort[];
  cursor?: string;
}

async function readRows(viewId: string, body: object, signal: AbortSignal) {
  const response = await request('POST', `/views/${viewId}/rows`, { body, signal });
  return readPage(await response.text());
}

/** Never read again unasked: each read is a query on someone's database. */
export const rowsQuery = ({ id, revision }: View, asked: Asked) =>
  queryOptions({
    queryKey: [`/views/${id}/rows`, revision, asked],
    queryFn: ({ signal }) => readRows(id, { ...asked, limit: PAGE_ROWS }, signal),
    retry: false,
    refetchOnWindowFocus: false,
  });

/** Counts a selection in the database, since rows may have come and gone after the grid was read. */
export const useSelectionCount = ({ id }: View, { filter, keys, except }: RowSelection) =>
  useQuery({
    queryKey: [`/views/${id}/rows`, 'count', filter, keys, except],
    queryFn: async ({ signal }) => (await readRows(id, { filter, keys, except, limit: 1 }, signal)).total,
    gcTime: 0,
    retry: false,
  });

const pace = (sends: RowSend[] = []) => (sends.some(({ status }) => isUnfinished(status)) ? FOLLOW_MS : 5 * LIVE_MS);

export const useLatestSends = ({ id }: View) =>
  useResource<Page<RowSend>>(`/views/${id}/sends`, { limit: 10 }, { everyMs: (page) => pace(page?.data) });

export const useSend = (id: string) =>
  useResource<RowSend>(`/row-sends/${id}`, {}, { everyMs: (send) => pace(send && [send]) });
