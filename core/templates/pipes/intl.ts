import type { Budget } from '../budget.ts';
import { boundedCache } from '../cache.ts';
import { TemplateError } from '../errors.ts';
import { describe } from '../values.ts';
import type { Parameter } from './pipe.ts';

const CACHED_FORMATS = 64;
const FORMAT_STEPS = 20;
const LONGEST_NAME_CHARS = 64;

/** Intl's formatters are slow to make, and slower to use than any other step. */
function formats<Options, Format>(Maker: new (locale: string, options: Options) => Format) {
  const cached = boundedCache<Format>(CACHED_FORMATS);
  return (locale: string, options: Options, budget: Budget): Format => {
    const key = JSON.stringify([locale, options]);
    budget.spendOnSetup(key);
    budget.spendSteps(FORMAT_STEPS);
    return cached(key, () => new Maker(locale, options));
  };
}

export const numberFormat = formats<Intl.NumberFormatOptions, Intl.NumberFormat>(Intl.NumberFormat);
export const dateFormat = formats<Intl.DateTimeFormatOptions, Intl.DateTimeFormat>(Intl.DateTimeFormat);

export const DEFAULT_LOCALE = 'en-US';

/** A name that only Intl can judge, which it does by throwing a RangeError. */
const intlName = (name: string, kind: string, accept: (text: string, budget: Budget) => string): Parameter<string> => ({
  name,
  read(argument, budget) {
    const value = argument();
    try {
      if (typeof value === 'string' && value.length <= LONGEST_NAME_CHARS) return accept(value.trim(), budget);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
    throw new TemplateError(`${describe(value)} is not ${kind}`);
  },
});

export const locale = intlName('locale', 'a locale such as "de-DE"', (text, budget) => {
  budget.spendSteps(FORMAT_STEPS);
  // Left to Intl, an unknown language would be the machine's own.
  return Intl.NumberFormat.supportedLocalesOf(text.replaceAll('_', '-'))[0] ?? DEFAULT_LOCALE;
});

export const timeZone = intlName('zone', 'a time zone such as "Europe/Paris"', (text, budget) => {
  dateFormat(DEFAULT_LOCALE, { timeZone: text }, budget);
  return text;
});
