import type { Page } from '~core/api/common.ts';
import type { RunSummary } from '~core/api/run.ts';
import { settingsLimits } from '~core/limits.ts';
import { useResource } from '~/api/queries.ts';

export const useFailedRuns = (workspaceId: string) =>
  useResource<Page<RunSummary>>(
    '/runs',
    { workspaceId, status: 'failed', limit: settingsLimits.pageSize },
    { everyMs: 10_000 },
  );
