import { CloudOff, type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '~/api/client.ts';
import { Button } from './button.tsx';
import { Notice } from './notice.tsx';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="grid justify-items-center px-6 py-12 text-center">
      <span className="arch h-13 w-11 bg-accent-soft pt-1.5 text-accent">
        <Icon className="size-5" />
      </span>
      <p className="mt-3 font-semibold">{title}</p>
      {children && <p className="mt-1 max-w-sm text-muted wrap-anywhere">{children}</p>}
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}

export function Loading() {
  return (
    <div
      role="status"
      aria-label="Loading"
      aria-busy
      className="grid animate-pulse gap-4 p-5 *:h-3.5 *:rounded *:bg-hover"
    >
      <div className="w-1/3" />
      <div className="w-4/5" />
      <div className="w-3/5" />
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => unknown }) {
  if (error instanceof ApiError && error.status === 404) {
    return (
      <Empty icon={SearchX} title={error.message}>
        It may have been deleted or have expired, or it belongs to a workspace that you cannot see.
      </Empty>
    );
  }
  return (
    <div role="alert">
      <Empty
        icon={CloudOff}
        title="This could not be loaded"
        action={<Button onClick={() => void retry()}>Try again</Button>}
      >
        {error.message}
      </Empty>
    </div>
  );
}

export interface Loadable<T> {
  data: T | undefined;
  error: Error | null;
  refetch: () => unknown;
}

/** The loading and error states of a query. What has loaded stays in view while Postern cannot be reached. */
export function Loaded<T>({ query, children }: { query: Loadable<T>; children: (data: T) => ReactNode }) {
  const { data, error, refetch } = query;
  const isGone = error instanceof ApiError && error.status === 404;
  if (error && (data === undefined || isGone)) return <Failure error={error} retry={refetch} />;
  if (data === undefined) return <Loading />;
  return (
    <>
      {error && (
        <div className="p-2">
          <Notice tone="warn">This may be out of date. {error.message}</Notice>
        </div>
      )}
      {children(data)}
    </>
  );
}

export function NoSuchPage() {
  return (
    <>
      <title>No such page · Postern</title>
      <Empty icon={SearchX} title="There is no such page">
        Check the address. If it is right, your role does not include this page.
      </Empty>
    </>
  );
}
