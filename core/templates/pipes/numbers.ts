import type Big from 'big.js';
import { numberFrom, operandOf, withDecimals } from '../decimals.ts';
import { TemplateError } from '../errors.ts';
import { DEFAULT_LOCALE, locale, numberFormat } from './intl.ts';
import { decimal, definePipe, integer, optional, type Parameter } from './pipe.ts';

export const decimals = integer('decimals', 0, 20);

const divisor: Parameter<Big> = {
  name: 'number',
  read(argument, budget) {
    const number = operandOf(argument(), budget);
    if (number.eq(0)) throw new TemplateError('cannot divide by zero');
    return number;
  },
};

const calculating = <Args extends unknown[] | []>(
  description: string,
  parameters: { [Index in keyof Args]: Parameter<Args[Index]> },
  calculate: (input: Big, args: Args) => Big,
) =>
  definePipe<Args>({
    description,
    parameters,
    apply: (input, args, budget) => numberFrom(calculate(operandOf(input, budget), args).toFixed()),
  });

/** Given a string, Intl formats every digit of it. */
export const formatExactly = (format: Intl.NumberFormat, digits: string) => format.format(digits as `${number}`);

export const numberPipes = {
  number: calculating('A numeric string as a number.', [], (input) => input),
  plus: calculating('Adds.', [decimal('number')], (input, [other]) => input.plus(other)),
  minus: calculating('Subtracts.', [decimal('number')], (input, [other]) => input.minus(other)),
  times: calculating('Multiplies.', [decimal('number')], (input, [other]) => input.times(other)),
  divide: calculating('Divides, to 20 decimals.', [divisor], (input, [other]) => input.div(other)),
  abs: calculating('Without its sign.', [], (input) => input.abs()),
  round: calculating(
    'Rounds half away from zero, to a whole number unless told.',
    [optional(decimals)],
    (input, [places]) => input.round(places),
  ),
  fixed: definePipe({
    description: 'Text with exactly this many decimals.',
    parameters: [decimals],
    apply: (input, [places], budget) => withDecimals(operandOf(input, budget), places),
  }),
  format_number: definePipe({
    description: 'Text with grouped thousands, as the locale writes it ("en-US" unless given).',
    parameters: [decimals, optional(locale)],
    apply: (input, [places, language = DEFAULT_LOCALE], budget) =>
      formatExactly(
        numberFormat(language, { minimumFractionDigits: places, maximumFractionDigits: places }, budget),
        withDecimals(operandOf(input, budget), places),
      ),
  }),
};
