import { useQuery } from '@tanstack/react-query';
import { type Deletion, describeEffects, withoutKeys } from '~core/api/deletion.ts';
import { api } from '~/api/client.ts';
import { Notice } from '~/ui/notice.tsx';
import { Loading } from '~/ui/states.tsx';

/** Read once each time its dialog opens: never from an older cache, and not again after the deletion. */
export const useDeletion = (path: string) =>
  useQuery({
    queryKey: [`${path}/deletion`],
    queryFn: ({ signal }) => api.get<Deletion>(`${path}/deletion`, {}, signal),
    staleTime: 'static',
    gcTime: 0,
  });

interface Props {
  deletion: ReturnType<typeof useDeletion>;
  keepsKeys?: boolean;
}

export function DeletionEffects({ deletion: { data, error }, keepsKeys }: Props) {
  if (error) return <Notice tone="bad">{error.message}</Notice>;
  if (!data) return <Loading />;
  const lines = describeEffects(keepsKeys ? withoutKeys(data.effects) : data.effects);
  if (lines.length === 0) return <p>Nothing else is affected.</p>;
  return (
    <ul className="list-disc space-y-1 pl-5 wrap-anywhere">
      {lines.map((line) => (
        <li key={line}>{line}</li>
      ))}
    </ul>
  );
}
