import { templateLimits } from '../../limits.ts';
import type { Budget } from '../budget.ts';
import { TemplateError } from '../errors.ts';
import { textOf } from '../values.ts';
import { definePipe, integer, optional, type Parameter, text } from './pipe.ts';

const length = integer('length', 0, templateLimits.outputBytes);

const sought = (name: string): Parameter<string> => ({
  name,
  read(argument, budget) {
    const value = textOf(argument(), budget);
    if (value === '') throw new TemplateError(`${name} cannot be empty`);
    return value;
  },
});

const converting = (description: string, convert: (text: string) => string) =>
  definePipe({ description, parameters: [], apply: (input, _, budget) => convert(textOf(input, budget)) });

/** The first characters of a text, counting a surrogate pair as one. */
function head(whole: string, count: number): string {
  let end = 0;
  for (let taken = 0; taken < count && end < whole.length; taken++) end += whole.codePointAt(end)! > 0xffff ? 2 : 1;
  return whole.slice(0, end);
}

export function countCharacters(whole: string): number {
  let count = 0;
  for (const _ of whole) count++;
  return count;
}

function split(whole: string, separator: string, budget: Budget): string[] {
  const pieces = whole.split(separator, templateLimits.steps);
  budget.spendSteps(pieces.length);
  return pieces;
}

export const textPipes = {
  text: converting('The value as text. A list or an object becomes its JSON.', (same) => same),
  upper: converting('Upper case.', (input) => input.toUpperCase()),
  lower: converting('Lower case.', (input) => input.toLowerCase()),
  capitalize: converting('The first letter in upper case.', (input) =>
    input.replace(/^./u, (first) => first.toUpperCase()),
  ),
  trim: converting('Without space at either end.', (input) => input.trim()),
  truncate: definePipe({
    description: 'At most this many characters, including the ending that marks a cut ("…" unless given).',
    parameters: [length, optional(text('ending'))],
    apply(input, [most, ending = '…'], budget) {
      const whole = textOf(input, budget);
      if (head(whole, most).length === whole.length) return whole;
      return head(whole, Math.max(0, most - countCharacters(ending))) + head(ending, most);
    },
  }),
  slice: definePipe({
    description: 'The characters from a position, counted from 0, or from the end if negative.',
    parameters: [integer('start', -templateLimits.outputBytes, templateLimits.outputBytes), optional(length)],
    apply(input, [start, count = Infinity], budget) {
      const whole = textOf(input, budget);
      const skipped = head(whole, start < 0 ? countCharacters(whole) + start : start);
      return head(whole.slice(skipped.length), count);
    },
  }),
  replace: definePipe({
    description: 'Replaces every occurrence of a text. It is not a pattern.',
    parameters: [sought('old'), text('new')],
    apply(input, [old, replacement], budget) {
      const pieces = split(textOf(input, budget), old, budget);
      budget.spendChars((pieces.length - 1) * replacement.length);
      return pieces.join(replacement);
    },
  }),
  split: definePipe({
    description: 'The list of the pieces between separators.',
    parameters: [sought('separator')],
    apply(input, [separator], budget) {
      const whole = textOf(input, budget);
      return whole === '' ? [] : split(whole, separator, budget);
    },
  }),
  prepend: definePipe({
    description: 'Puts a text before the value.',
    parameters: [text('text')],
    apply: (input, [before], budget) => before + textOf(input, budget),
  }),
  append: definePipe({
    description: 'Puts a text after the value.',
    parameters: [text('text')],
    apply: (input, [after], budget) => textOf(input, budget) + after,
  }),
};
