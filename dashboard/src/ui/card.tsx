import { clsx } from 'clsx';
import { type ReactNode, useId } from 'react';

interface Props {
  title: ReactNode;
  about?: ReactNode;
  actions?: ReactNode;
  /** For a table or a list that runs from edge to edge. */
  flush?: boolean;
  className?: string;
  children?: ReactNode;
}

export function Card({ title, about, actions, flush, className, children }: Props) {
  const id = useId();
  return (
    <section aria-labelledby={id} className={clsx('min-w-0 rounded-lg border bg-surface', className)}>
      <div className="flex min-h-12 flex-wrap items-center gap-x-3 gap-y-2 px-4 py-2.5">
        <div className="min-w-0 flex-1 basis-36">
          <h2 id={id} className="font-semibold wrap-anywhere">
            {title}
          </h2>
          {about && <div className="mt-0.5 text-muted wrap-anywhere">{about}</div>}
        </div>
        {actions && <div className="flex max-w-full flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children && (
        <div className={clsx('border-t', flush ? 'overflow-hidden rounded-b-lg' : 'stack p-4')}>{children}</div>
      )}
    </section>
  );
}

/** Labelled values. One that is null, undefined or false is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  const shown = Object.entries(facts).filter(([, value]) => (value ?? false) !== false);
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-5 gap-y-2">
      {shown.map(([label, value]) => (
        <div key={label} className="contents">
          <dt className="text-muted">{label}</dt>
          <dd className="wrap-anywhere">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Figures({ figures }: { figures: { label: string; value: ReactNode; note?: ReactNode }[] }) {
  return (
    <dl className="grid grid-cols-2 gap-px overflow-hidden rounded-lg border bg-line lg:grid-cols-4">
      {figures.map(({ label, value, note }) => (
        <div key={label} className="bg-surface px-4 py-3">
          <dt className="text-muted">{label}</dt>
          <dd className="mt-1 text-2xl font-semibold tracking-tight tabular-nums">{value}</dd>
          <dd className="mt-0.5 min-h-4 text-xs text-muted">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
