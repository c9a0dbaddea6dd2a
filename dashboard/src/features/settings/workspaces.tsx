import { Pencil, Plus, Trash } from 'lucide-react';
import { useState } from 'react';
import type { WorkspaceView } from '~core/api/workspace.ts';
import { api } from '~/api/client.ts';
import { chosenWorkspace, useSession } from '~/app/session.ts';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { Badge } from '~/ui/badge.tsx';
import { Button } from '~/ui/button.tsx';
import { Card } from '~/ui/card.tsx';
import { Copyable } from '~/ui/copy.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { Menu } from '~/ui/menu.tsx';
import { type Column, Table } from '~/ui/table.tsx';
import { toast } from '~/ui/toast.tsx';
import { DeletionEffects, useDeletion } from './deletion-effects.tsx';
import { NameDialog } from './name-dialog.tsx';

function DeleteDialog({ id, name, onClose }: { id: string; name: string; onClose: () => void }) {
  const deletion = useDeletion(`/workspaces/${id}`);
  const form = useSubmission({}, async () => {
    await api.delete(`/workspaces/${id}`);
    toast('The workspace is deleted.');
    onClose();
  });
  return (
    <Dialog title={`Delete ${name}?`} about="This cannot be undone." onClose={onClose}>
      <SubmitForm form={form} action="Delete" danger disabled={!deletion.isSuccess} onCancel={onClose}>
        <DeletionEffects deletion={deletion} />
      </SubmitForm>
    </Dialog>
  );
}

function WorkspaceMenu({ workspace: { id, name, isDefault } }: { workspace: WorkspaceView }) {
  const [renaming, setRenaming] = useState(false);
  const [deleting, setDeleting] = useState(false);
  return (
    <>
      <Menu
        label={`Actions for ${name}`}
        items={[
          { label: 'Rename', icon: Pencil, run: () => setRenaming(true) },
          !isDefault && { label: 'Delete', icon: Trash, danger: true, run: () => setDeleting(true) },
        ]}
      />
      {deleting && <DeleteDialog id={id} name={name} onClose={() => setDeleting(false)} />}
      {renaming && (
        <NameDialog
          title="Rename the workspace"
          name={name}
          send={(values) => api.patch(`/workspaces/${id}`, values)}
          onClose={() => setRenaming(false)}
        />
      )}
    </>
  );
}

export default function Workspaces() {
  const { me, workspace, workspaces, can } = useSession();
  const [creating, setCreating] = useState(false);
  const columns: (Column<WorkspaceView> | false)[] = [
    {
      title: 'Name',
      cell: ({ name, isDefault }) => (
        <>
          <span className="font-medium">{name}</span> {isDefault && <Badge>Default</Badge>}
        </>
      ),
    },
    { title: 'Id', className: 'text-muted max-sm:hidden', cell: ({ id }) => <Copyable text={id} what="its id" /> },
    {
      title: 'In view',
      className: 'w-22',
      cell: ({ id }) =>
        id === workspace.id ? (
          <Badge tone="accent">Current</Badge>
        ) : (
          <Button small onClick={() => chosenWorkspace.set(id)}>
            Switch
          </Button>
        ),
    },
    can('workspaces:write') && { title: '', className: 'w-13', cell: (row) => <WorkspaceMenu workspace={row} /> },
  ];
  const create = can('workspaces:write') && me.workspaceIds === null && (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New workspace
    </Button>
  );
  return (
    <>
      <Card
        title="All workspaces"
        about="Each has its own webhooks, secrets, alerts and retention."
        actions={create}
        flush
      >
        <Table label="Workspaces" rows={workspaces.toReversed()} columns={columns} empty={null} />
      </Card>
      {creating && (
        <NameDialog
          title="New workspace"
          send={(values) => api.post('/workspaces', values)}
          onClose={() => setCreating(false)}
        />
      )}
    </>
  );
}
