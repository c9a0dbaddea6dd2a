import { MINUTE_MS, SECOND_MS } from '../units.ts';
import { decimalOf } from './decimals.ts';
import type { Found } from './values.ts';

const ISO =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:Z|UTC|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$/i;
const MAIL_DATE = /^(?:[a-z]{3}, )?\d\d? [a-z]{3} \d{4} \d\d:\d\d(?::\d\d)? (?:GMT|UTC|[+-]\d{4})$/i;

/** As seconds this would be the year 5138; as milliseconds it is 1973. */
const FIRST_MILLISECONDS = 1e11;
const EARLIEST_MS = Date.parse('1000-01-02');
const LATEST_MS = Date.parse('9999-12-31');

/** Milliseconds since 1970 for a written date. One without a zone is in UTC, wherever this runs. */
export function parseDate(text: string): number | undefined {
  if (MAIL_DATE.test(text)) return inRange(Date.parse(text));
  const match = ISO.exec(text);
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
