import { Link } from '@tanstack/react-router';
import type { z } from 'zod';
import type { searchResultSchema } from '~core/api/event.ts';
import { formatTime, plural } from '~/lib/format.ts';
import { Notice } from '~/ui/notice.tsx';

export type SearchPage = z.output<typeof searchResultSchema>;

const LINKS_SHOWN = 10;

/** A search reads a bounded number of bodies at a time, so it says how far it has come. */
export function SearchCoverage({ pages }: { pages: SearchPage[] }) {
  const searched = pages.reduce((sum, page) => sum + page.searchedEvents, 0);
  const found = pages.reduce((sum, page) => sum + page.data.length, 0);
  const unreadable = pages.flatMap((page) => page.unreadableEventIds);
  const before = pages.at(-1)?.notSearchedBefore;
  return (
    <>
      <p role="status" className="text-muted">
        {plural(found, 'match', 'matches')} in {plural(searched, 'event')}.{' '}
        {before ? `Those before ${formatTime(before)} are not searched yet.` : 'There are no more to search.'}
      </p>
      {unreadable.length > 0 && (
        <Notice tone="warn" title={`${plural(unreadable.length, 'body', 'bodies')} could not be searched`}>
          {unreadable.slice(0, LINKS_SHOWN).map((id) => (
            <Link key={id} to={`/events/${id}`} className="link mr-3 font-mono text-xs">
              {id}
            </Link>
          ))}
        </Notice>
      )}
    </>
  );
}
