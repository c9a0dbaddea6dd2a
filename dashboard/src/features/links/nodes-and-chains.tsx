import { Link } from '@tanstack/react-router';
import type { NodeOrChain } from '~core/api/link.ts';
import { Name } from '~/features/webhooks/names.ts';
import { Badge } from '~/ui/badge.tsx';

const WORDS = {
  node: { badge: 'Webhook node', setIn: 'Set in the node' },
  chain: { badge: 'Chain', setIn: 'Set on the destination' },
};

/** Listed beside links, but changed in the source's flow or destination. */
export function NodeOrChainRow({ row, direction }: { row: NodeOrChain; direction: 'outgoing' | 'incoming' }) {
  const otherId = direction === 'outgoing' ? row.targetId : row.sourceId;
  const { badge, setIn } = WORDS[row.kind];
  return (
    <li className="px-3 py-2 wrap-anywhere">
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <Link to={`/webhooks/${otherId}`} className="link font-medium">
          <Name id={otherId} />
        </Link>
        <Badge tone="accent">{badge}</Badge>
      </p>
      <p className="mt-0.5 text-xs text-muted">
        {setIn} {row.name}
      </p>
    </li>
  );
}
