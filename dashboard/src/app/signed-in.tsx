import { Layers } from 'lucide-react';
import { lazy } from 'react';
import type { Me } from '~core/api/account.ts';
import { grants } from '~core/api/scopes.ts';
import type { WorkspaceView } from '~core/api/workspace.ts';
import { useAction, useAll } from '~/api/queries.ts';
import { Button } from '~/ui/button.tsx';
import { Empty, Failure } from '~/ui/states.tsx';
import { chooseOrganization, chosenWorkspace, SessionContext, signOut, useMe } from './session.ts';
import { Shell } from './shell.tsx';

const SignIn = lazy(() => import('~/features/accounts/sign-in.tsx'));

function NoWorkspace({ me }: { me: Me }) {
  const leave = useAction(() => signOut('/sign-out'));
  const others = me.organizations.filter(({ id }) => id !== me.organizationId);
  const actions = (
    <div className="flex flex-wrap justify-center gap-2">
      {others.map(({ id, name }) => (
        <Button key={id} onClick={() => chooseOrganization(id)}>
          Go to {name}
        </Button>
      ))}
      <Button onClick={() => leave.mutate()}>Sign out</Button>
    </div>
  );
  return (
    <Empty icon={Layers} title="You have no workspace here" action={actions}>
      Ask an admin to give you access to one.
    </Empty>
  );
}

function InOrganization({ me }: { me: Me }) {
  const { data: workspaces, error, refetch } = useAll<WorkspaceView>('/workspaces');
  const chosen = chosenWorkspace.use();
  if (!workspaces) return error && <Failure error={error} retry={refetch} />;

  const workspace = [chosen, me.defaultWorkspaceId].flatMap((id) => workspaces.filter((each) => each.id === id))[0];
  if (!workspace) return <NoWorkspace me={me} />;
  return (
    <SessionContext value={{ me, workspace, workspaces, can: (scope) => grants(me.scopes, scope) }}>
      <Shell />
    </SessionContext>
  );
}

/** Without a session the sign-in form shows in place, so a link still leads to its page afterwards. */
export function SignedIn() {
  const { data: me, error, refetch } = useMe();
  if (me === null) return <SignIn />;
  if (!me) return error && <Failure error={error} retry={refetch} />;
  return <InOrganization me={me} />;
}
