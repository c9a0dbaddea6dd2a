import { type InfiniteData, notifyManager, useQueryClient } from '@tanstack/react-query';
import { useCallback, useSyncExternalStore } from 'react';
import type { Incomplete, LogGap } from '~core/api/log-gaps.ts';
import { formatTime } from '~/lib/format.ts';
import { Notice } from './notice.tsx';

export const describeGap = ({ before, message }: LogGap) =>
  before ? message.replace(before, formatTime(before)) : message;

function gapsIn(data: unknown): LogGap[] {
  const replies = (data as Partial<InfiniteData<unknown>> | null | undefined)?.pages ?? [data];
  return replies.flatMap((reply) => (reply as Incomplete | null | undefined)?.incomplete ?? []);
}

/** Says what is missing from any list, search or count that is on the screen. */
export function LogGaps() {
  const cache = useQueryClient().getQueryCache();
  const subscribe = useCallback((changed: () => void) => cache.subscribe(notifyManager.batchCalls(changed)), [cache]);
  const text = useSyncExternalStore(subscribe, () => {
    const gaps = cache.findAll({ type: 'active' }).flatMap(({ state }) => gapsIn(state.data));
    return [...new Set(gaps.map(describeGap))].join(' ');
  });
  if (!text) return null;
  return (
    <Notice tone="warn" title="Some history may be missing here">
      {text}
    </Notice>
  );
}
