import { Link } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { LogGaps } from './log-gaps.tsx';

interface Props {
  title: string;
  crumbs?: { label: string; to: string }[];
  badges?: ReactNode;
  about?: ReactNode;
  actions?: ReactNode;
  /** Uses the whole width of the window, as a canvas or a grid needs. */
  wide?: boolean;
  children: ReactNode;
}

export function Page({ title, crumbs, badges, about, actions, wide, children }: Props) {
  return (
    <div className={clsx('stack mx-auto px-4 pt-5 pb-16 md:px-8 md:pt-7', !wide && 'max-w-304')}>
      <title>{`${title} · Postern`}</title>
      <div className="mb-1 flex flex-wrap items-end gap-x-4 gap-y-3">
        <div className="min-w-0 flex-1 basis-56">
          {crumbs && (
            <nav aria-label="Breadcrumb" className="mb-1 flex items-center gap-1 text-muted">
              {crumbs.map(({ label, to }) => (
                <Link
                  key={to}
                  to={to}
                  activeOptions={{ exact: true }}
                  className="flex min-w-0 items-center gap-1 hover:text-ink"
                >
                  <span className="truncate">{label}</span>
                  <ChevronRight className="size-3.5" />
                </Link>
              ))}
            </nav>
          )}
          <div className="flex min-h-8 flex-wrap items-center gap-x-2.5 gap-y-1">
            <h1 className="text-[1.375rem]/7 font-semibold tracking-tight wrap-anywhere">{title}</h1>
            {badges}
          </div>
          {about && <div className="mt-0.5 text-muted wrap-anywhere">{about}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      <LogGaps />
      {children}
    </div>
  );
}

/** Tabs that do not fit scroll sideways, and the current one may lie beyond the edge. */
function revealCurrent(nav: HTMLElement | null) {
  const current = nav?.querySelector<HTMLElement>('[aria-current]');
  if (nav && current) nav.scrollLeft = current.offsetLeft - (nav.clientWidth - current.clientWidth) / 2;
}

export function TabLinks({ label, tabs }: { label: string; tabs: { label: string; to: string }[] }) {
  return (
    <nav
      ref={revealCurrent}
      aria-label={label}
      className="relative flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]"
    >
      {tabs.map((tab) => (
        <Link
          key={tab.to}
          to={tab.to}
          activeOptions={{ exact: true, includeSearch: false }}
          className="border-b-2 border-transparent pt-1 pb-2 font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:border-accent aria-[current]:text-ink"
        >
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
