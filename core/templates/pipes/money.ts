import { numberFrom, operandOf, withDecimals } from '../decimals.ts';
import { TemplateError } from '../errors.ts';
import { describe, isNumber } from '../values.ts';
import { DEFAULT_LOCALE, locale, numberFormat } from './intl.ts';
import { decimals, formatExactly } from './numbers.ts';
import { definePipe, optional, type Parameter } from './pipe.ts';

// ISO 4217's minor units. Intl knows only how amounts are displayed, which differs and changes between versions.
const UNUSUAL_DECIMALS = new Map(
  Object.entries({
    0: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
    3: 'BHD IQD JOD KWD LYD OMR TND',
    4: 'CLF UYW',
  }).flatMap(([places, codes]) => codes.split(' ').map((code) => [code, Number(places)])),
);

const decimalsOf = (code: string) => UNUSUAL_DECIMALS.get(code) ?? 2;

const currency: Parameter<string> = {
  name: 'currency',
  read(argument) {
    const value = argument();
    if (typeof value === 'string' && /^[a-z]{3}$/i.test(value)) return value.toUpperCase();
    throw new TemplateError(`${describe(value)} is not a currency code such as "USD"`);
  },
};

const minorUnit: Parameter<number> = {
  name: 'currency',
  read(argument, budget) {
    const value = argument();
    return isNumber(value) ? decimals.read(() => value, budget) : decimalsOf(currency.read(() => value, budget));
  },
};

export const moneyPipes = {
  money: definePipe({
    description: 'An amount with its currency, as the locale writes it ("en-US" unless given).',
    parameters: [currency, optional(locale)],
    apply(input, [code, language = DEFAULT_LOCALE], budget) {
      const places = decimalsOf(code);
      const format = numberFormat(
        language,
        { style: 'currency', currency: code, minimumFractionDigits: places, maximumFractionDigits: places },
        budget,
      );
      return formatExactly(format, withDecimals(operandOf(input, budget), places));
    },
  }),
  from_minor: definePipe({
    description: 'Minor units, such as cents, as an amount. Takes a currency code or a number of decimals.',
    parameters: [minorUnit],
    apply(input, [places], budget) {
      const minor = operandOf(input, budget);
      const amount = minor.times(`1e-${places}`);
      // A price per unit can be a fraction of a cent.
      return numberFrom(minor.eq(minor.round()) ? withDecimals(amount, places) : amount.toFixed());
    },
  }),
  to_minor: definePipe({
    description: 'An amount as whole minor units. Takes a currency code or a number of decimals.',
    parameters: [minorUnit],
    apply: (input, [places], budget) => numberFrom(withDecimals(operandOf(input, budget).times(`1e${places}`), 0)),
  }),
};
