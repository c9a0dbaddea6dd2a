// Values of options, as people type them.
import { InvalidArgumentError, Option } from 'commander';
import { IDEMPOTENCY_KEY_FORM, isIdempotencyKey } from '../core/api/idempotency.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../core/units.ts';

const UNITS_MS: Record<string, number> = { s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

function durationMs(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,6}(?:\.\d+)?) ?([smhdw])$/.exec(text.trim()) ?? [];
  return amount === undefined ? undefined : Number(amount) * (UNITS_MS[unit] ?? 0);
}

export function parseSeconds(text: string): number {
  const ms = text.trim() === '0' ? 0 : durationMs(text);
  if (ms === undefined) throw new InvalidArgumentError('Give a duration, such as 90s, 15m, 2h or 7d.');
  return Math.round(ms / SECOND_MS);
}

/** For an option that is in seconds, and so needs no unit. */
export const secondsBetween = (least: number, most: number) => (text: string) => {
  const seconds = Number(/^([\d.]+)s?$/.exec(text.trim())?.[1]);
  if (seconds >= least && seconds <= most) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds from ${least} to ${most}.`);
};

/** A time without an offset is local, as the tables show it. */
const timeParser = (direction: 1 | -1) => (text: string) => {
  const ms = durationMs(text);
  if (ms !== undefined) return new Date(Date.now() + direction * ms).toISOString();
  const [, day = '', clock = '00:00', offset = ''] = TIME.exec(text.trim()) ?? [];
  const time = new Date(`${day}T${clock}${offset.toUpperCase()}`);
  // Date turns 30 February into a day in March.
  if (Number.isNaN(time.getTime()) || !new Date(day).toISOString().startsWith(day)) {
    throw new InvalidArgumentError('Give a duration, such as 15m, 2h or 7d, or a time, such as 2030-01-31 12:00.');
  }
  return time.toISOString();
};

export const parsePast = timeParser(-1);
export const parseFuture = timeParser(1);

export function parseCount(text: string): number {
  if (!/^\d{1,15}$/.test(text.trim())) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

/** For an option that may be repeated. */
export const collect = (text: string, earlier: string[] = []) => [...earlier, text];

/** The same, where commas separate values too. */
export const collectList = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text
    .split(',')
    .map((each) => each.trim())
    .filter(Boolean),
];

function parseLimit(text: string): number {
  if (text.trim() === 'all') return Infinity;
  if (!/^0*[1-9]\d{0,14}$/.test(text.trim()))
    throw new InvalidArgumentError('Give a whole number from 1 up, or "all".');
  return Number(text);
}

export const limitOption = (byDefault: number | 'all' = 30) =>
  new Option('-L, --limit <count>', 'the most to fetch, or "all"')
    .argParser(parseLimit)
    .default(byDefault === 'all' ? Infinity : byDefault, `${byDefault}`);

export const workspacesOption = ['--workspaces <workspaces>', 'limit it to these, by id or name', collectList] as const;

function parseIdempotencyKey(text: string): string {
  if (isIdempotencyKey(text.trim())) return text.trim();
  throw new InvalidArgumentError(`Give ${IDEMPOTENCY_KEY_FORM}.`);
}

export const idempotencyKeyOption = () =>
  new Option('--idempotency-key <key>', 'run it again with the same key, and it is not carried out twice').argParser(
    parseIdempotencyKey,
  );
