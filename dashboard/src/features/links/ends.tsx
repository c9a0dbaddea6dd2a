import { Link } from '@tanstack/react-router';
import type { LinkEnd } from '~core/api/link.ts';
import { useSession } from '~/app/session.ts';

export const endName = ({ name, workspaceName }: LinkEnd) => `${name} (${workspaceName})`;

export function End({ end: { webhookId, workspaceId, name, workspaceName } }: { end: LinkEnd }) {
  const isNear = useSession().workspace.id === workspaceId;
  if (name === null) return <span className="text-muted">A webhook in a workspace that you cannot see</span>;
  return (
    <span>
      <Link to={`/webhooks/${webhookId}`} className="link font-medium">
        {name}
      </Link>
      {!isNear && <span className="text-muted"> in {workspaceName}</span>}
    </span>
  );
}
