import { MINUTE_MS, SECOND_MS } from '../../units.ts';
import type { Budget } from '../budget.ts';
import { TemplateError } from '../errors.ts';
import { textOf } from '../values.ts';
import { dateFormat, DEFAULT_LOCALE } from './intl.ts';
import type { Parameter } from './pipe.ts';

/** An instant as the clocks of a zone show it. */
interface Moment {
  /** Its UTC fields are the zone's local ones. */
  wall: Date;
  offsetMinutes: number;
  name(options: Intl.DateTimeFormatOptions): string;
}

type DatePattern = ((moment: Moment) => string | number)[];

const pad = (number: number, width = 2) => (number < 0 ? '-' : '') + String(Math.abs(number)).padStart(width, '0');

function offset({ offsetMinutes }: Moment): string {
  const minutes = Math.abs(offsetMinutes);
  return minutes === 0 ? 'Z' : `${offsetMinutes < 0 ? '-' : '+'}${pad(Math.floor(minutes / 60))}:${pad(minutes % 60)}`;
}

export const dateFields: Record<string, DatePattern[number]> = {
  yyyy: ({ wall }) => pad(wall.getUTCFullYear(), 4),
  yy: ({ wall }) => pad(wall.getUTCFullYear() % 100),
  MMMM: (moment) => moment.name({ month: 'long' }),
  MMM: (moment) => moment.name({ month: 'short' }),
  MM: ({ wall }) => pad(wall.getUTCMonth() + 1),
  M: ({ wall }) => wall.getUTCMonth() + 1,
  dd: ({ wall }) => pad(wall.getUTCDate()),
  d: ({ wall }) => wall.getUTCDate(),
  EEEE: (moment) => moment.name({ weekday: 'long' }),
  EEE: (moment) => moment.name({ weekday: 'short' }),
  HH: ({ wall }) => pad(wall.getUTCHours()),
  H: ({ wall }) => wall.getUTCHours(),
  hh: ({ wall }) => pad(wall.getUTCHours() % 12 || 12),
  h: ({ wall }) => wall.getUTCHours() % 12 || 12,
  a: ({ wall }) => (wall.getUTCHours() < 12 ? 'AM' : 'PM'),
  mm: ({ wall }) => pad(wall.getUTCMinutes()),
  ss: ({ wall }) => pad(wall.getUTCSeconds()),
  SSS: ({ wall }) => pad(wall.getUTCMilliseconds(), 3),
  Z: offset,
};

/** How other date libraries spell the same fields. */
const SPELLINGS: Record<string, string> = { YYYY: 'yyyy', YY: 'yy', DD: 'dd', D: 'd', A: 'a', XXX: 'Z' };

export function parseDatePattern(source: string): DatePattern {
  return Array.from(source.matchAll(/'([^']*)'|([a-zA-SU-Z])\2*|./gs), ([token, quoted, letter]) => {
    if (!letter) return () => (quoted === '' ? "'" : (quoted ?? token));
    const field = dateFields[SPELLINGS[token] ?? token];
    if (field) return field;
    const known = Object.keys(dateFields).join(', ');
    throw new TemplateError(`"${token.slice(0, 8)}" is not one of ${known}. Put other letters in single quotes`);
  });
}

export const datePattern: Parameter<DatePattern> = {
  name: 'format',
  read(argument, budget) {
    const source = textOf(argument(), budget);
    budget.spendSteps(source.length);
    return parseDatePattern(source);
  },
};

export function formatDate(ms: number, pattern: DatePattern, budget: Budget, zone?: string, locale = DEFAULT_LOCALE) {
  const offsetMs = zone === undefined ? 0 : offsetAt(ms, zone, budget);
  const wall = new Date(ms + offsetMs);
  const moment: Moment = {
    wall,
    offsetMinutes: Math.round(offsetMs / MINUTE_MS),
    name: (options) => dateFormat(locale, { ...options, timeZone: 'UTC', calendar: 'gregory' }, budget).format(wall),
  };
  return pattern.map((field) => field(moment)).join('');
}

function offsetAt(ms: number, timeZone: string, budget: Budget): number {
  const written = dateFormat(DEFAULT_LOCALE, { timeZone, timeZoneName: 'longOffset' }, budget).format(ms);
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(?:(.)(\d\d):(\d\d)(?::(\d\d))?)?/.exec(written)!;
  const size = (Number(hours) * 60 + Number(minutes)) * MINUTE_MS + Number(seconds) * SECOND_MS;
  return sign === '+' ? size : -size;
}
