import { useNavigate } from '@tanstack/react-router';
import { PanelRight, Pencil, Trash2 } from 'lucide-react';
import { lazy, Suspense, useState } from 'react';
import type { View } from '~core/api/view.ts';
import { useResource } from '~/api/queries.ts';
import { useSession, useWorkspaceOf } from '~/app/session.ts';
import { useRemoval } from '~/features/webhooks/removal.ts';
import { usePathParameter, useUrlState } from '~/lib/hooks.ts';
import { Button } from '~/ui/button.tsx';
import { Menu } from '~/ui/menu.tsx';
import { Page } from '~/ui/page.tsx';
import { Loaded } from '~/ui/states.tsx';
import { RowBrowser } from './browser.tsx';
import { Progress } from './progress.tsx';
import { SendDetails } from './send-details.tsx';
import { EditView, tableLabel } from './view-dialog.tsx';

const Panel = lazy(() => import('./panel.tsx'));

function Found({ view }: { view: View }) {
  useWorkspaceOf(view.workspaceId);
  const editable = useSession().can('views:write');
  const navigate = useNavigate();
  const [{ panel, send }, setUrl] = useUrlState();
  const [editing, setEditing] = useState(false);
  const [started, setStarted] = useState<string[]>([]);
  const openPanel = () => setUrl({ panel: 'open' });
  const openSend = (id?: string) => setUrl({ send: id });
  const remove = useRemoval({
    path: `/views/${view.id}`,
    name: view.name,
    about: 'Its destinations and its delivery log are deleted for good. The table stays as it is.',
    leave: () => navigate({ to: '/views' }),
  });
  const actions = (
    <>
      <Button icon={PanelRight} onClick={openPanel}>
        Destinations and log
      </Button>
      <Menu
        items={[
          editable && { label: 'Edit view', icon: Pencil, run: () => setEditing(true) },
          editable && { label: 'Delete view', icon: Trash2, danger: true, run: remove },
        ]}
      />
    </>
  );
  return (
    <Page
      wide
      title={view.name}
      crumbs={[{ label: 'Row sends', to: '/views' }]}
      badges={<code className="text-muted">{tableLabel({ schema: view.schema, name: view.table })}</code>}
      actions={actions}
    >
      <Progress view={view} started={started} onOpen={openSend} />
      <RowBrowser
        key={view.revision}
        view={view}
        onSent={({ id }) => setStarted([...started, id])}
        onManage={openPanel}
      />
      {editing && <EditView view={view} onClose={() => setEditing(false)} />}
      {send && <SendDetails view={view} id={send} onClose={() => openSend()} />}
      <Suspense>
        {panel && !send && <Panel view={view} onOpen={openSend} onClose={() => setUrl({ panel: undefined })} />}
      </Suspense>
    </Page>
  );
}

export default function ViewPage() {
  return (
    <Loaded query={useResource<View>(`/views/${usePathParameter('id')}`)}>{(view) => <Found view={view} />}</Loaded>
  );
}
