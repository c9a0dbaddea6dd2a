import type { CredentialView } from '~core/api/credential.ts';
import { useAll } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';

export const useCredentials = () => useAll<CredentialView>('/credentials', { workspaceId: useSession().workspace.id });
