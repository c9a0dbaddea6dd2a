import { clsx } from 'clsx';
import { ArrowDown, ArrowUp, KeyRound } from 'lucide-react';
import { type MouseEvent, useRef } from 'react';
import type { ColumnView } from '~core/api/data-source.ts';
import type { RowSort } from '~core/api/view.ts';
import { type ShownPage, type ShownRow, textOfCell } from '~core/rows/page.ts';
import { Tick } from '~/ui/inputs.tsx';
import type { Selection } from './selection.ts';

const isNumber = ({ kind }: ColumnView) => kind === 'integer' || kind === 'decimal';

interface Sorting {
  sort: RowSort[];
  onSort: (sort: RowSort[]) => void;
}

function Heading({ column, sort: [first], onSort }: Sorting & { column: ColumnView }) {
  const direction = first?.column === column.name ? first.direction : undefined;
  const Arrow = direction === 'desc' ? ArrowDown : ArrowUp;
  const next: RowSort[] = direction === 'desc' ? [] : [{ column: column.name, direction: direction ? 'desc' : 'asc' }];
  return (
    <th scope="col" aria-sort={direction && (direction === 'asc' ? 'ascending' : 'descending')} className="p-0">
      <button
        type="button"
        title={column.type}
        onClick={() => onSort(next)}
        className={clsx(
          'group flex h-8 w-full items-center gap-1 px-3 font-medium whitespace-pre -outline-offset-2 hover:text-ink',
          isNumber(column) && 'flex-row-reverse',
          direction && 'text-ink',
        )}
      >
        {column.name}
        {column.inKey && <KeyRound className="size-3!" />}
        <Arrow className={clsx('size-3!', !direction && 'invisible group-hover:visible')} />
      </button>
    </th>
  );
}

function Cell({ row, column }: { row: ShownRow; column: ColumnView }) {
  const text = textOfCell(row, column.name);
  return (
    <td className={clsx('px-3 tabular-nums', isNumber(column) && 'text-right')}>
      {text === null ? (
        <span className="text-xs text-muted italic">NULL</span>
      ) : (
        <div
          title={text.length > 30 ? text : undefined}
          className={clsx(
            'truncate',
            !isNumber(column) && 'max-w-80',
            ['json', 'bytes'].includes(column.kind) && 'font-mono text-xs',
          )}
        >
          {text}
        </div>
      )}
    </td>
  );
}

export function Grid({
  page,
  selection,
  isStale,
  ...sorting
}: Sorting & { page: ShownPage; selection: Selection; isStale: boolean }) {
  const { data: rows, columns, whyNoTicks } = page;
  const lastTicked = useRef<ShownRow>(null);
  const tickable = rows.filter(({ key }) => key !== null);

  /** With Shift, it ticks every row from the one before. */
  function tick(row: ShownRow, { shiftKey }: MouseEvent) {
    const from = shiftKey && lastTicked.current ? rows.indexOf(lastTicked.current) : -1;
    const to = rows.indexOf(row);
    selection.tick(from < 0 ? [row] : rows.slice(Math.min(from, to), Math.max(from, to) + 1), !selection.has(row));
    lastTicked.current = row;
  }

  return (
    <div
      role="region"
      aria-label="Grid"
      tabIndex={0}
      className="isolate max-h-[max(20rem,100dvh-19rem)] overflow-auto -outline-offset-2"
    >
      <table
        aria-label="Rows"
        aria-busy={isStale}
        inert={isStale}
        className="w-full border-separate border-spacing-0 aria-busy:opacity-60"
      >
        <thead className="sticky top-0 z-1 text-xs text-muted [&_th]:border-b [&_th]:bg-sunken">
          <tr>
            <th scope="col" className="sticky left-0 w-10 min-w-10 pl-4">
              <Tick
                aria-label="Select this page"
                title={whyNoTicks ?? undefined}
                disabled={tickable.length === 0 || selection.isLocked}
                checked={rows.every(selection.has)}
                onChange={(on) => selection.tick(tickable, on)}
              />
            </th>
            {columns.map((column) => (
              <Heading key={column.name} column={column} {...sorting} />
            ))}
          </tr>
        </thead>
        <tbody className="[&>:not(:first-child)>td]:border-t">
          {rows.map((row, index) => (
            <tr
              key={index}
              className={clsx('h-9', selection.has(row) ? 'bg-accent-soft' : 'bg-surface hover:bg-sunken')}
            >
              <td className="sticky left-0 bg-inherit pl-4">
                <Tick
                  aria-label={`Select row ${row.key === null ? index + 1 : [row.key].flat().join(', ')}`}
                  disabled={row.key === null || selection.isLocked}
                  checked={selection.has(row)}
                  onClick={(event) => tick(row, event)}
                  onChange={() => {}}
                />
              </td>
              {columns.map((column) => (
                <Cell key={column.name} row={row} column={column} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
