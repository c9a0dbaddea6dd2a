import Big from 'big.js';
import { type Operator, operators } from '../../filters/operators.ts';
import { templateLimits } from '../../limits.ts';
import { isObject, type Value } from '../../payloads/value.ts';
import type { Budget } from '../budget.ts';
import { decimalOf, numberFrom, operandOf } from '../decimals.ts';
import { TemplateError } from '../errors.ts';
import { describe, entriesOf, type Found, isAbsent, isTrue, jsonOf, textOf } from '../values.ts';
import { type Argument, choice, definePipe, integer, lazy, optional, perItem, text } from './pipe.ts';
import { countCharacters } from './text.ts';

/** XML and forms give a single value where a list has one entry, so a single value is a list of one. */
const asList = (input: Found): Value[] => (Array.isArray(input) ? input : [input ?? null]);

function itemsOf(input: Found, budget: Budget): Value[] {
  const items = asList(input);
  budget.spendSteps(items.length);
  return items;
}

const itself: Argument = (item) => item;
const operator = choice('operator', operators);

function checkValue(comparison: Operator, value: Value, budget: Budget): void {
  const problem = comparison.problem(value, budget);
  if (problem) throw new TemplateError(`the value ${problem}`);
}

export const listPipes = {
  map: definePipe({
    description: 'A list of what the expression gives for each item.',
    parameters: [perItem('expression')],
    apply: (input, [expression], budget) => itemsOf(input, budget).map((item) => expression(item) ?? null),
  }),
  where: definePipe({
    description:
      "The items for which a filter's operator holds. With a value alone it is `eq`; with neither, as for `if`.",
    parameters: [perItem('expression'), optional(lazy('operator')), optional(lazy('value'))],
    check(constants, budget) {
      const [, name, value] = constants;
      if (constants.length < 3) return;
      // Compiling a pattern is costly, so a sender must never get to choose one.
      if (name === undefined) throw new TemplateError('the operator must be text in quotes');
      if (name === 'matches' && value === undefined) throw new TemplateError('the pattern must be text in quotes');
      const comparison = operator.read(() => name, budget);
      if (value !== undefined) checkValue(comparison, value, budget);
    },
    apply(input, [expression, second, third], budget) {
      const items = itemsOf(input, budget);
      if (!second) return items.filter((item) => isTrue(expression(item), budget));

      const comparison = third ? operator.read(second, budget) : operators.eq;
      const value = (third ?? second)();
      if (value === undefined) return [];
      checkValue(comparison, value, budget);
      return items.filter((item) => comparison.holds(expression(item), value, budget) === true);
    },
  }),
  sum: definePipe({
    description: 'The exact sum of the items, or of an expression for each. Missing and null ones are left out.',
    parameters: [optional(perItem('expression'))],
    apply(input, [expression = itself], budget) {
      const terms = itemsOf(input, budget).map((item) => expression(item));
      const total = terms.reduce<Big>(
        (sum, term) => (isAbsent(term) ? sum : sum.plus(operandOf(term, budget))),
        Big(0),
      );
      return numberFrom(total.toFixed());
    },
  }),
  join: definePipe({
    description: 'The items as text, with a separator (", " unless given). Null ones are left out.',
    parameters: [optional(text('separator'))],
    apply(input, [separator = ', '], budget) {
      const items = itemsOf(input, budget).filter((item) => item !== null);
      budget.spendChars(items.length * separator.length);
      return items.map((item) => textOf(item, budget)).join(separator);
    },
  }),
  first: definePipe({ description: 'The first item.', parameters: [], apply: (input) => asList(input)[0] }),
  last: definePipe({ description: 'The last item.', parameters: [], apply: (input) => asList(input).at(-1) }),
  take: definePipe({
    description: 'The first so many items.',
    parameters: [integer('count', 0, templateLimits.steps)],
    apply: (input, [count], budget) => itemsOf(asList(input).slice(0, count), budget),
  }),
  count: definePipe({
    description: 'The number of items; 0 if the value is missing or null.',
    parameters: [],
    takesAbsent: true,
    apply: (input) => (isAbsent(input) ? 0 : asList(input).length),
  }),
  length: definePipe({
    description: 'The number of characters in a text, items in a list or fields in an object.',
    parameters: [],
    apply(input, _, budget) {
      if (Array.isArray(input)) return input.length;
      return isObject(input) ? entriesOf(input, budget).length : countCharacters(textOf(input, budget));
    },
  }),
  sort: definePipe({
    description: 'In rising order of the items, or of an expression for each: numbers first, then text.',
    parameters: [optional(perItem('expression'))],
    apply(input, [expression = itself], budget) {
      const keyed = itemsOf(input, budget).map((item) => {
        const key = textOf(expression(item), budget);
        return { item, key, number: decimalOf(key) };
      });
      keyed.sort((a, b) => {
        budget.spendSteps(1);
        budget.spendChars(Math.min(a.key.length, b.key.length));
        if (a.number && b.number) return a.number.cmp(b.number);
        if (a.number || b.number) return a.number ? -1 : 1;
        return Number(a.key > b.key) - Number(a.key < b.key);
      });
      return keyed.map(({ item }) => item);
    },
  }),
  reverse: definePipe({
    description: 'The items, last first.',
    parameters: [],
    apply: (input, _, budget) => itemsOf(input, budget).toReversed(),
  }),
  unique: definePipe({
    description: 'Without repeated items.',
    parameters: [],
    apply: (input, _, budget) => [
      ...new Map(itemsOf(input, budget).map((item) => [jsonOf(item, budget), item])).values(),
    ],
  }),
  flatten: definePipe({
    description: 'One list from a list of lists.',
    parameters: [],
    apply: (input, _, budget) => itemsOf(input, budget).flatMap((item) => itemsOf(item, budget)),
  }),
  entries: definePipe({
    description: "An object's fields as a list of `{key, value}`.",
    parameters: [],
    apply(input, _, budget) {
      if (!isObject(input)) throw new TemplateError(`${describe(input)} is not an object`);
      return entriesOf(input, budget).map(([key, value]) => ({ key, value }));
    },
  }),
};
