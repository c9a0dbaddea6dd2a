import { DAY_MS, MINUTE_MS, SECOND_MS } from '../units.ts';
import { decimalOf } from './decimals.ts';
import type { Found } from './values.ts';

const ISO =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:Z|UTC|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$/i;
const MAIL_DATE = /^(?:[a-z]{3}, )?(\d\d?) ([a-z]{3}) (\d{4}) (\d\d:\d\d(?::\d\d)?) (?:GMT|UTC|([+-]\d{4}))$/i;
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/** As seconds this would be the year 5138; as milliseconds it is 1973. */
const FIRST_MILLISECONDS = 1e11;
/** The years 0 to 9999 in any time zone. Go and .NET write the ends of this range for "never" and "for ever". */
const EARLIEST_MS = Date.parse('0000-01-01') - DAY_MS;
const LATEST_MS = Date.parse('9999-12-31') + 2 * DAY_MS;

/** A mail date in ISO 8601, and any other text unchanged. `Date.parse` would read the year 0001 as 2001. */
function mailDateAsIso(text: string): string {
  const [, day, month, year, time, offset = 'Z'] = MAIL_DATE.exec(text) ?? [];
  if (!day || !month) return text;
  const monthNumber = String(MONTHS.indexOf(month.toLowerCase()) + 1);
  return `${year}-${monthNumber.padStart(2, '0')}-${day.padStart(2, '0')}T${time}${offset}`;
}

/** Milliseconds since 1970 for a written date. One without a zone is in UTC, wherever this runs. */
export function parseDate(text: string): number | undefined {
  const match = ISO.exec(mailDateAsIso(text));
  if (!match) return undefined;

  const [, day, time = '00:00', seconds = '00', fraction = '', sign = '+', hours = 0, minutes = 0] = match;
  const wall = `${day}T${time}:${seconds}.${fraction.padEnd(3, '0').slice(0, 3)}Z`;
  const date = new Date(wall);
  // Date would take 30 February for 2 March.
  if (date.toJSON() !== wall) return undefined;
  return inRange(date.getTime() - Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS);
}

/** Milliseconds since 1970 for a written date, or for Unix seconds or milliseconds. */
export function instantOf(value: Found): number | undefined {
  const unix = decimalOf(value);
  if (!unix) return typeof value === 'string' ? parseDate(value.trim()) : undefined;
  return inRange(Math.floor((unix.abs().lt(FIRST_MILLISECONDS) ? unix.times(SECOND_MS) : unix).toNumber()));
}

const inRange = (ms: number) => (ms >= EARLIEST_MS && ms <= LATEST_MS ? ms : undefined);
