import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../units.ts';
import type { Budget } from '../budget.ts';
import { TemplateError } from '../errors.ts';
import { instantOf } from '../instants.ts';
import { describe, type Found, textOf } from '../values.ts';
import { datePattern, formatDate, parseDatePattern } from './date-pattern.ts';
import { locale, timeZone } from './intl.ts';
import { choice, definePipe, integer, optional } from './pipe.ts';

const ISO_PATTERN = parseDatePattern('yyyy-MM-ddTHH:mm:ss.SSSZ');
const DATE_STEPS = 10;

function instant(value: Found, budget: Budget): number {
  budget.spendSteps(DATE_STEPS);
  const ms = instantOf(textOf(value, budget));
  if (ms === undefined) throw new TemplateError(`${describe(value)} is not a date`);
  return ms;
}

export const datePipes = {
  date: definePipe({
    description: 'A date in a format (ISO 8601 unless given), in a time zone (UTC) and a language (English).',
    parameters: [optional(datePattern), optional(timeZone), optional(locale)],
    apply: (input, [pattern = ISO_PATTERN, zone, language], budget) =>
      formatDate(instant(input, budget), pattern, budget, zone, language),
  }),
  in_zone: definePipe({
    description: "ISO 8601 with a time zone's offset.",
    parameters: [timeZone],
    apply: (input, [zone], budget) => formatDate(instant(input, budget), ISO_PATTERN, budget, zone),
  }),
  unix: definePipe({
    description: 'Whole seconds since 1970.',
    parameters: [],
    apply: (input, _, budget) => Math.floor(instant(input, budget) / SECOND_MS),
  }),
  unix_ms: definePipe({
    description: 'Milliseconds since 1970.',
    parameters: [],
    apply: (input, _, budget) => instant(input, budget),
  }),
  add_time: definePipe({
    description: 'Later, or earlier if negative, by "seconds", "minutes", "hours" or "days" of 24 hours.',
    parameters: [
      integer('amount', -1e9, 1e9),
      choice('unit', { seconds: SECOND_MS, minutes: MINUTE_MS, hours: HOUR_MS, days: DAY_MS }),
    ],
    apply(input, [amount, unitMs], budget) {
      const moved = new Date(instant(input, budget) + amount * unitMs).toJSON();
      if (instantOf(moved) === undefined) throw new TemplateError('the date would be outside the years 0 to 9999');
      return moved;
    },
  }),
};
