import { formatSeconds, formatTime } from '~/lib/format.ts';
import { createStore } from '~/lib/store.ts';

const clock = createStore(Date.now());
setInterval(() => clock.set(Date.now()), 1000);

/** "3 min ago" or "in 40 s", kept up to date. A time that is `due` never reads as past. */
export function Ago({ time, due }: { time: string; due?: boolean }) {
  const seconds = (clock.use() - Date.parse(time)) / 1000;
  const span = formatSeconds(Math.abs(seconds), Math.floor);
  const past = seconds < 5 ? 'just now' : `${span} ago`;
  return (
    <time dateTime={time} title={formatTime(time)} className="whitespace-nowrap tabular-nums">
      {seconds < (due ? -1 : -5) ? `in ${span}` : due ? 'any moment now' : past}
    </time>
  );
}

const SHORT = {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
} as const;
const short = new Intl.DateTimeFormat(undefined, SHORT);

/** In the reader's time zone, with UTC on hover. */
export const Time = ({ time }: { time: string }) => (
  <time dateTime={time} title={time} className="whitespace-nowrap tabular-nums">
    {short.format(new Date(time))}
  </time>
);
