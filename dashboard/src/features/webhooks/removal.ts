import { api, ApiError } from '~/api/client.ts';
import { useAction } from '~/api/queries.ts';
import { confirm } from '~/ui/confirm.tsx';
import { toast } from '~/ui/toast.tsx';

interface Removal {
  path: string;
  name: string;
  about: string;
  /** Goes to a page that does not show it. */
  leave: () => Promise<unknown>;
}

/** Deletes a webhook or a destination. Where that would lose undelivered events, it asks a second time. */
export function useRemoval({ path, name, about, leave }: Removal) {
  const { mutate } = useAction(async () => {
    if (!(await confirm({ title: `Delete ${name}?`, about, action: 'Delete', danger: true }))) return;
    try {
      await api.delete(path);
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'undelivered_events')) throw error;
      const loss = `${error.message.split('. ')[0]}.`;
      if (
        !(await confirm({
          title: `${name} has undelivered events`,
          about: loss,
          action: 'Delete anyway',
          danger: true,
        }))
      )
        return;
      await api.delete(path, { force: true });
    }
    await leave();
    toast(`Deleted ${name}.`);
  });
  return () => mutate();
}
