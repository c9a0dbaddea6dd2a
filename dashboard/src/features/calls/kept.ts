import type { Page } from '~core/api/common.ts';
import type { EventSummary } from '~core/api/event.ts';
import { settingsLimits } from '~core/limits.ts';
import type { Query } from '~/api/client.ts';
import { useResource } from '~/api/queries.ts';
import { plural } from '~/lib/format.ts';

/** The newest calls that failed the signature check and have not been released. */
export const useKeptCalls = (where: Query) =>
  useResource<Page<EventSummary>>(
    '/events',
    { ...where, status: 'signature_invalid', limit: settingsLimits.pageSize },
    { everyMs: 10_000 },
  );

export const describeKept = (count: number, hasMore: boolean) =>
  `${hasMore ? 'At least ' : ''}${plural(count, 'call')} failed the signature check`;
