import { Link } from '@tanstack/react-router';
import type { Unaccepted } from '~core/api/stats.ts';
import { useResource } from '~/api/queries.ts';
import { Name } from '~/features/webhooks/names.ts';
import { Notice } from '~/ui/notice.tsx';

const KINDS = {
  refused: 'refused calls',
  deduplicated: 'repeats',
  rateLimited: 'rate-limited calls (counted, but not stored)',
};

interface Props {
  workspaceId: string;
  webhookId?: string;
  from: string;
  to: string;
}

/** A bar of the chart of calls opens a list of events, which lacks these. */
export function UnacceptedCalls({ from, to, ...where }: Props) {
  const found = useResource<Unaccepted>('/stats/unaccepted', { ...where, from, to }).data?.data;
  if (!found?.length) return null;
  return (
    <Notice title="Some calls in this time were not accepted">
      <ul className="max-h-40 overflow-y-auto">
        {found.map(({ webhookId, kinds }) => (
          <li key={webhookId}>
            <Link to={`/webhooks/${webhookId}/calls`} search={{ from, to }} className="link">
              Calls to <Name id={webhookId} />
            </Link>
            : {kinds.map((kind) => KINDS[kind]).join(', ')}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
