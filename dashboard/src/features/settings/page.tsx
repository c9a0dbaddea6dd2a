import { Link, Navigate, useNavigate } from '@tanstack/react-router';
import { Suspense } from 'react';
import { contributions } from '~/app/features.ts';
import { useSession } from '~/app/session.ts';
import { usePathParameter } from '~/lib/hooks.ts';
import { Select } from '~/ui/inputs.tsx';
import { Page } from '~/ui/page.tsx';
import { Loading, NoSuchPage } from '~/ui/states.tsx';

export default function Settings() {
  const pages = contributions('settingsPages', useSession().can);
  const navigate = useNavigate();
  const slug = usePathParameter('slug');
  const page = pages.find((each) => each.slug === slug);
  if (!slug) return <Navigate to={`/settings/${pages[0]?.slug}`} replace />;
  if (!page) return <NoSuchPage />;
  return (
    <div className="lg:flex">
      <nav
        aria-label="Settings"
        className="stack sticky top-0 min-h-[calc(100dvh-0.5rem-1px)] w-48 shrink-0 self-start px-3 pt-8 max-lg:hidden"
      >
        {[...Map.groupBy(pages, ({ group }) => group)].map(([group, ofGroup]) => (
          <div key={group} className="stack gap-0.5">
            <p className="px-2 pb-1 text-xs text-muted">{group}</p>
            {ofGroup.map((each) => (
              <Link
                key={each.slug}
                to={`/settings/${each.slug}`}
                className="rounded-md px-2 py-1.25 hover:bg-sunken aria-[current]:bg-hover aria-[current]:font-medium"
              >
                {each.label}
              </Link>
            ))}
          </div>
        ))}
      </nav>
      <div className="min-w-0 flex-1 lg:border-l">
        <Select
          aria-label="Settings page"
          className="mx-4 mt-4 md:mx-8 lg:hidden"
          choices={pages.map((each) => [each.slug, `${each.group}: ${each.label}`])}
          value={slug}
          onChange={(next) => void navigate({ to: `/settings/${next}` })}
        />
        <Page title={page.label}>
          <Suspense fallback={<Loading />}>
            <page.component />
          </Suspense>
        </Page>
      </div>
    </div>
  );
}
