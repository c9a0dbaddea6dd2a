import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight, RefreshCw, SearchX, Send } from 'lucide-react';
import { useState } from 'react';
import type { RowSend } from '~core/api/row-send.ts';
import { type RowCondition, rowQuerySchema, type View } from '~core/api/view.ts';
import type { ShownPage } from '~core/rows/page.ts';
import { queryClient } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { formatCount, plural } from '~/lib/format.ts';
import { type Search, useUrlState } from '~/lib/hooks.ts';
import { Button, IconButton } from '~/ui/button.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Empty, Loaded } from '~/ui/states.tsx';
import { Frame } from '~/ui/table.tsx';
import { Filter } from './filter.tsx';
import { Grid } from './grid.tsx';
import { type Asked, PAGE_ROWS, rowsQuery, useLatestSends } from './queries.ts';
import { type Selection, useSelection } from './selection.ts';
import { SendDialog } from './send-dialog.tsx';

/** Null for an address that was cut or mistyped. It must not pass for one without a filter. */
function askedIn({ filter = '[]', sort = '[]', cursor }: Search): Asked | null {
  try {
    const asked = rowQuerySchema.parse({ filter: JSON.parse(filter), sort: JSON.parse(sort), cursor });
    return { filter: asked.filter, sort: asked.sort, cursor };
  } catch {
    return null;
  }
}

const inUrl = (list: object[]) => (list.length > 0 ? JSON.stringify(list) : undefined);
const totalOf = ({ total, totalIsExact }: ShownPage) => `${totalIsExact ? '' : 'over '}${formatCount(total)}`;

function SelectionBar({ page, selection }: { page: ShownPage; selection: Selection }) {
  const { count, all, isLocked } = selection;
  const rows = `${all && !page.totalIsExact ? 'Over ' : ''}${plural(count, 'row')}`;
  return (
    <div className="flex min-h-10 flex-wrap items-center gap-x-3 border-b px-4 py-1">
      <span className={count > 0 ? 'font-medium' : 'text-muted'}>
        {count > 0 ? `${rows} ${isLocked ? 'being read for a send' : 'selected'}` : 'No rows selected'}
      </span>
      {!isLocked && !(all && count === page.total) && (
        <button type="button" className="link" onClick={selection.selectAll}>
          Select all {totalOf(page)} that match
        </button>
      )}
      {count > 0 && (
        <button type="button" className="link" onClick={selection.clear}>
          Clear
        </button>
      )}
    </div>
  );
}

function Pager({ page, offset, goTo }: { page: ShownPage; offset: number; goTo: (cursor?: string) => void }) {
  const before = offset > PAGE_ROWS ? String(offset - PAGE_ROWS) : undefined;
  return (
    <div className="flex items-center justify-end gap-1 border-t py-1 pr-2 pl-4 text-muted">
      <span className="mr-2 tabular-nums">
        {page.data.length > 0 &&
          `${formatCount(offset + 1)}–${formatCount(offset + page.data.length)} of ${totalOf(page)}`}
      </span>
      <IconButton icon={ChevronLeft} label="Previous page" disabled={offset === 0} onClick={() => goTo(before)} />
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={!page.nextCursor}
        onClick={() => goTo(page.nextCursor ?? undefined)}
      />
    </div>
  );
}

interface Props {
  view: View;
  onSent: (send: RowSend) => void;
  onManage: () => void;
}

function Rows({ view, asked, onSent, onManage }: Props & { asked: Asked }) {
  const [, setUrl] = useUrlState();
  const { filter, sort, cursor } = asked;
  const query = useQuery({ ...rowsQuery(view, asked), placeholderData: keepPreviousData });
  const { data: page, isPlaceholderData: isStale } = query;
  const selection = useSelection(filter, page?.total ?? 0, useLatestSends(view).data?.data ?? []);
  const [sending, setSending] = useState(false);
  const setFilter = (next: RowCondition[]) => setUrl({ filter: inUrl(next), cursor: undefined });
  function sent(send: RowSend) {
    setSending(false);
    selection.lockFor(send);
    onSent(send);
  }
  return (
    <>
      <div className="flex flex-wrap items-start gap-2">
        <Filter
          columns={page?.columns ?? []}
          saved={view.filter}
          filter={filter}
          check={(next) => queryClient.fetchQuery(rowsQuery(view, { filter: next, sort }))}
          onChange={setFilter}
        />
        <IconButton
          variant="secondary"
          icon={RefreshCw}
          label="Read the rows again"
          onClick={() => void query.refetch()}
        />
        {useSession().can('rows:send') && (
          <Button
            variant="primary"
            icon={Send}
            disabled={selection.count === 0 || selection.isLocked || isStale}
            onClick={() => setSending(true)}
          >
            Send to webhook
          </Button>
        )}
      </div>
      {page?.whyNoTicks && <Notice>{page.whyNoTicks}</Notice>}
      <Frame>
        <Loaded query={query}>
          {(shown) =>
            shown.total === 0 ? (
              <Empty icon={SearchX} title={filter.length > 0 ? 'No rows match' : 'This view has no rows'} />
            ) : (
              <>
                <SelectionBar page={shown} selection={selection} />
                <Grid
                  key={cursor}
                  page={shown}
                  isStale={isStale}
                  selection={selection}
                  sort={sort}
                  onSort={(next) => setUrl({ sort: inUrl(next), cursor: undefined })}
                />
                <Pager page={shown} offset={Number(cursor ?? 0)} goTo={(next) => setUrl({ cursor: next })} />
              </>
            )
          }
        </Loaded>
      </Frame>
      {sending && (
        <SendDialog
          view={view}
          selection={selection}
          onSent={sent}
          onManage={() => {
            setSending(false);
            onManage();
          }}
          onClose={() => setSending(false)}
        />
      )}
    </>
  );
}

export function RowBrowser(props: Props) {
  const [search, setUrl] = useUrlState();
  const asked = askedIn(search);
  if (asked) return <Rows asked={asked} {...props} />;
  const reset = (
    <Button onClick={() => setUrl({ filter: undefined, sort: undefined, cursor: undefined })}>Show all rows</Button>
  );
  return <Empty icon={SearchX} title="The filter in this address cannot be read" action={reset} />;
}
