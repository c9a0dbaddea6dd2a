import { clsx } from 'clsx';
import { scaleLinear, scaleTime } from 'd3-scale';
import { line, stack } from 'd3-shape';
import { type KeyboardEvent, type MouseEvent, useCallback, useState } from 'react';
import type { Counts, Stats } from '~core/api/stats.ts';
import { SECOND_MS } from '~core/units.ts';

export interface Series {
  label: string;
  /** The name of one of the theme's colours. */
  colour: string;
  read: (counts: Counts) => number | undefined;
  /** Follows the total in the legend. */
  note?: (total: Counts) => string | false;
}

interface Props {
  title: string;
  kind: 'bars' | 'lines';
  stats: Stats;
  series: Series[];
  format: (value: number) => string;
  className?: string;
  /** A click on an interval, or Enter. */
  onOpen: (from: number, to: number, counts: Counts | undefined) => void;
}

const [HEIGHT, LEFT, TOP, BOTTOM] = [140, 46, 14, 22];
const TICK_SPACING = 110;

const paint = ({ colour }: Series) => `var(--color-${colour})`;
const clock = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const tickLabel = (date: Date) => (date.getHours() + date.getMinutes() === 0 ? day : clock).format(date);

function useWidth() {
  const [width, setWidth] = useState(0);
  const measure = useCallback((element: HTMLDivElement) => {
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [width, measure] as const;
}

/** The legend gives the totals, or the figures of the interval under the pointer or the arrow keys. */
export default function Chart({
  title,
  kind,
  stats: { points, total, intervalSeconds },
  series,
  format,
  className,
  onOpen,
}: Props) {
  const [width, measure] = useWidth();
  const [index, point] = useState<number>();
  const intervalMs = intervalSeconds * SECOND_MS;
  const startOf = (at: number) => Date.parse(points[0]?.startsAt ?? '') + at * intervalMs;
  const stacks = stack<Counts, Series>()
    .keys(series)
    .value((counts, { read }) => read(counts) ?? 0)(points);
  const highest = Math.max(0, ...stacks.flat().map(([low, high]) => (kind === 'bars' ? high : high - low)));
  const x = scaleTime([startOf(0), startOf(points.length)], [LEFT, Math.max(width, LEFT)]);
  const y = scaleLinear([0, Math.max(highest, 3)], [HEIGHT - BOTTOM, TOP]).nice(3);
  const step = (width - LEFT) / points.length;
  const pointed = index === undefined ? undefined : points[index];

  const within = (at: number) => Math.max(0, Math.min(points.length - 1, at));
  const indexUnder = ({ clientX, currentTarget }: MouseEvent) =>
    within(Math.floor((clientX - currentTarget.getBoundingClientRect().left - LEFT) / step));
  const open = (at: number) => onOpen(startOf(at), startOf(at + 1), points[at]);
  function onKey({ key }: KeyboardEvent) {
    if (key === 'ArrowLeft' || key === 'ArrowRight')
      point(within((index ?? points.length) + (key === 'ArrowLeft' ? -1 : 1)));
    if (key === 'Enter' && index !== undefined) open(index);
  }

  const bars = stacks.map((layer) => (
    <g key={layer.key.label} fill={paint(layer.key)}>
      {layer.map(
        ([low, high], at) =>
          high > low && (
            <rect
              key={at}
              x={x(startOf(at)) + step * 0.15}
              width={step * 0.7}
              y={y(high)}
              height={y(low) - y(high)}
              rx={1}
            />
          ),
      )}
    </g>
  ));
  // Round caps make a dot of an interval that has no neighbours.
  const lines = series.toReversed().map((each) => {
    const path = line<Counts>(
      (_, at) => x(startOf(at + 0.5)),
      (counts) => y(each.read(counts) ?? 0),
    ).defined((counts) => each.read(counts) !== undefined);
    return path(points)
      ?.split(/(?=M)/)
      .map((part) => (
        <path
          key={each.label + part}
          d={part}
          fill="none"
          stroke={paint(each)}
          strokeWidth={part.endsWith('Z') ? 5 : 1.75}
          strokeLinecap="round"
          strokeLinejoin="round"
        />
      ));
  });
  const when = index !== undefined && (
    <span className="text-xs text-muted tabular-nums">
      {day.format(startOf(index))}, {clock.format(startOf(index))}–{clock.format(startOf(index + 1))}
    </span>
  );

  return (
    <section aria-label={title} className={clsx('stack min-w-0 gap-1.5 rounded-lg border px-4 py-3', className)}>
      <div className="flex items-baseline justify-between gap-3">
        <h2 className="font-semibold">{title}</h2>
        {when}
      </div>
      <ul aria-live={pointed && 'polite'} className="flex flex-wrap gap-x-4 gap-y-1 text-xs">
        {series.map((each) => {
          const value = each.read(pointed ?? total);
          return (
            <li key={each.label} className="flex items-center gap-1.5">
              <span className="size-2 rounded-xs" style={{ background: paint(each) }} />
              <span className="text-muted">{each.label}</span>
              <span className="font-medium tabular-nums">{value === undefined ? '–' : format(value)}</span>
              {!pointed && each.note?.(total)}
            </li>
          );
        })}
      </ul>
      <div ref={measure} className="relative" style={{ height: HEIGHT }}>
        {width > LEFT && (
          <svg
            role="img"
            aria-label={`${title} over time. The arrow keys move through it, and Enter lists that time's events.`}
            tabIndex={0}
            width={width}
            height={HEIGHT}
            className="absolute cursor-pointer rounded fill-muted text-[0.6875rem] tabular-nums"
            onPointerMove={(event) => point(indexUnder(event))}
            onPointerLeave={() => point(undefined)}
            onBlur={() => point(undefined)}
            onKeyDown={onKey}
            onClick={(event) => open(indexUnder(event))}
          >
            {index !== undefined && (
              <rect x={x(startOf(index))} width={step} y={TOP} height={HEIGHT - BOTTOM - TOP} className="fill-hover" />
            )}
            {y.ticks(3).map((tick) => (
              <g key={tick}>
                <line x1={LEFT} x2={width} y1={y(tick)} y2={y(tick)} className="stroke-line" />
                <text x={LEFT - 8} y={y(tick) + 4} textAnchor="end">
                  {kind === 'bars' ? tick.toLocaleString('en', { notation: 'compact' }) : format(tick)}
                </text>
              </g>
            ))}
            {x
              .ticks(width / TICK_SPACING)
              .filter((tick) => x(tick) < width - 18)
              .map((tick) => (
                <text key={Number(tick)} x={x(tick)} y={HEIGHT - 4} textAnchor="middle">
                  {tickLabel(tick)}
                </text>
              ))}
            {kind === 'bars' ? bars : lines}
          </svg>
        )}
        {highest === 0 && (
          <p className="pointer-events-none absolute inset-x-0 top-11 text-center text-muted">Nothing in this time</p>
        )}
      </div>
    </section>
  );
}
