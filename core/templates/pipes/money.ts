import { decimalsOf, differsAtStripe, isStripeEvent, type MinorUnits } from '../currencies.ts';
import { numberFrom, operandOf, withDecimals } from '../decimals.ts';
import { TemplateError } from '../errors.ts';
import type { Scope } from '../scope.ts';
import { describe, isNumber } from '../values.ts';
import { DEFAULT_LOCALE, locale, numberFormat } from './intl.ts';
import { decimals, formatExactly } from './numbers.ts';
import { choice, definePipe, optional, type Parameter } from './pipe.ts';

const currency: Parameter<string> = {
  name: 'currency',
  read(argument) {
    const value = argument();
    if (typeof value === 'string' && /^[a-z]{3}$/i.test(value)) return value.toUpperCase();
    throw new TemplateError(`${describe(value)} is not a currency code such as "USD"`);
  },
};

const currencyOrDecimals: Parameter<string | number> = {
  name: 'currency',
  read(argument, budget) {
    const value = argument();
    return (isNumber(value) ? decimals : currency).read(() => value, budget);
  },
};

const minorUnits = optional(choice<MinorUnits>('units', { iso: 'iso', stripe: 'stripe' }));

function isFromStripe({ provider, headers, payload }: Scope) {
  if (provider === 'stripe' || 'stripe-signature' in headers) return true;
  const parsed = payload.parse();
  return parsed.ok && isStripeEvent(parsed.value);
}

/** Unless the template names the units, they are those of the event's sender. */
function placesOf(given: string | number, units: MinorUnits | undefined, scope: Scope) {
  if (typeof given === 'number') return given;
  return decimalsOf(given, units ?? (differsAtStripe(given) && isFromStripe(scope) ? 'stripe' : 'iso'));
}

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
    parameters: [currencyOrDecimals, minorUnits],
    apply(input, [given, units], budget, scope) {
      const places = placesOf(given, units, scope);
      const minor = operandOf(input, budget);
      const amount = minor.times(`1e-${places}`);
      // A price per unit can be a fraction of a cent.
      return numberFrom(minor.eq(minor.round()) ? withDecimals(amount, places) : amount.toFixed());
    },
  }),
  to_minor: definePipe({
    description: 'An amount as whole minor units. Takes a currency code or a number of decimals.',
    parameters: [currencyOrDecimals, minorUnits],
    apply: (input, [given, units], budget, scope) =>
      numberFrom(withDecimals(operandOf(input, budget).times(`1e${placesOf(given, units, scope)}`), 0)),
  }),
};
