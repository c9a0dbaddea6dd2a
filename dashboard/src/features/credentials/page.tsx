import { Link } from '@tanstack/react-router';
import { KeyRound, Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { addressOf, type CredentialView } from '~core/api/credential.ts';
import { useSession } from '~/app/session.ts';
import { useRemoval } from '~/features/webhooks/removal.ts';
import { Button } from '~/ui/button.tsx';
import { Card } from '~/ui/card.tsx';
import { Menu } from '~/ui/menu.tsx';
import { Empty, Loaded } from '~/ui/states.tsx';
import { type Column, Table, TwoLines } from '~/ui/table.tsx';
import { Ago } from '~/ui/time.tsx';
import { CredentialDialog, KINDS } from './dialog.tsx';
import { useCredentials } from './queries.ts';

function Actions({ credential }: { credential: CredentialView }) {
  const [editing, setEditing] = useState(false);
  const remove = useRemoval({
    path: `/credentials/${credential.id}`,
    name: credential.name,
    about: 'Its secrets cannot be brought back.',
  });
  const items = [
    { label: 'Edit', icon: Pencil, run: () => setEditing(true) },
    { label: 'Delete', icon: Trash2, danger: true, run: remove },
  ];
  return (
    <>
      {useSession().can('secrets:write') && <Menu label={`Actions for ${credential.name}`} items={items} />}
      {editing && <CredentialDialog credential={credential} onClose={() => setEditing(false)} />}
    </>
  );
}

const columns: Column<CredentialView>[] = [
  {
    title: 'Name',
    cell: ({ name, settings }) => (
      <TwoLines note={`${KINDS[settings.type].title} · ${addressOf(settings)}`}>{name}</TwoLines>
    ),
  },
  {
    title: 'Used by',
    className: 'w-1/4',
    cell: ({ usedBy }) =>
      usedBy.length === 0 ? (
        <span className="text-muted">No flow</span>
      ) : (
        usedBy.map(({ webhookId, webhookName, onlyUnfinishedRuns }) => (
          <Link
            key={webhookId}
            to={`/webhooks/${webhookId}/${onlyUnfinishedRuns ? 'runs' : 'flow'}`}
            className="link block truncate"
          >
            {onlyUnfinishedRuns ? `Unfinished runs of ${webhookName}` : webhookName}
          </Link>
        ))
      ),
  },
  { title: 'Changed', className: 'w-28 text-muted max-sm:hidden', cell: ({ updatedAt }) => <Ago time={updatedAt} /> },
  { title: '', className: 'w-13', cell: (credential) => <Actions credential={credential} /> },
];

const empty = (
  <Empty icon={KeyRound} title="No credentials">
    A flow's HTTP Request, Chat message, Email and AI nodes get their secrets from here.
  </Empty>
);

export default function Credentials() {
  const credentials = useCredentials();
  const [creating, setCreating] = useState(false);
  const create = useSession().can('secrets:write') && (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New credential
    </Button>
  );
  return (
    <>
      <Card
        title="For flows"
        about="Nodes refer to them by name. Their secrets are never shown."
        actions={create}
        flush
      >
        <Loaded query={credentials}>
          {(rows) => <Table label="Credentials" rows={rows} columns={columns} empty={empty} />}
        </Loaded>
      </Card>
      {creating && <CredentialDialog onClose={() => setCreating(false)} />}
    </>
  );
}
