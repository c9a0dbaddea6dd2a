import { api, ApiError } from '~/api/client.ts';
import { useAction } from '~/api/queries.ts';
import { confirm } from '~/ui/confirm.tsx';
import { toast } from '~/ui/toast.tsx';

interface Removal {
  path: string;
  name: string;
  about: string;
  /** Goes to a page that does not show it. */
  leave?: () => Promise<unknown>;
}

/** What the second confirmation says, for a refusal that `force` overrides. */
function warningOf(name: string, { code, message }: ApiError) {
  if (code === 'in_use') return { title: `${name} is in use`, about: message.replace(/ To delete it anyway.*/, '') };
  if (code !== 'undelivered_events') return undefined;
  const about = `${message.split('. ')[0]}.`;
  return { title: `${name} has undelivered events`, about };
}

/** Deletes a webhook, a destination or a credential. Where that would lose events or fail runs, it asks a second time. */
export function useRemoval({ path, name, about, leave }: Removal) {
  const { mutate } = useAction(async () => {
    if (!(await confirm({ title: `Delete ${name}?`, about, action: 'Delete', danger: true }))) return;
    try {
      await api.delete(path);
    } catch (error) {
      const warning = error instanceof ApiError && warningOf(name, error);
      if (!warning) throw error;
      if (!(await confirm({ ...warning, action: 'Delete anyway', danger: true }))) return;
      await api.delete(path, { force: true });
    }
    await leave?.();
    toast(`Deleted ${name}.`);
  });
  return () => mutate();
}
