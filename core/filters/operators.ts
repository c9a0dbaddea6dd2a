import { isObject, type Value } from '../payloads/value.ts';
import type { Budget } from '../templates/budget.ts';
import { decimalOf } from '../templates/decimals.ts';
import { parseDate } from '../templates/instants.ts';
import { describe, type Found, isAbsent, textOf } from '../templates/values.ts';
import { equals, isAmong, opposite, order, type Outcome } from './compare.ts';
import { matchesPattern, patternProblem } from './patterns.ts';

export interface Operator {
  description: string;
  /** Why this operator cannot take this value, as the rest of a sentence about the value. */
  problem(expected: Value, budget: Budget): string | undefined;
  /** Only for a value that has no `problem`. */
  holds(actual: Found, expected: Value, budget: Budget): Outcome;
}

type Compare = (actual: Value, expected: Value, budget: Budget) => Outcome;

const comparing = (description: string, problem: Operator['problem'], compare: Compare): Operator => ({
  description,
  problem,
  holds: (actual, expected, budget) =>
    actual === undefined ? 'the value is missing' : compare(actual, expected, budget),
});

const isSingle = (value: Value) => !Array.isArray(value) && !isObject(value);

const single = (value: Value) => (isSingle(value) ? undefined : 'must be text, a number, true, false or null');

function list(value: Value, budget: Budget) {
  if (!Array.isArray(value)) return 'must be a list, such as ["paid", "refunded"]';
  budget.spendSteps(value.length);
  return value.every(isSingle) ? undefined : 'can list only text, numbers, true, false and null';
}

const orderable = (value: Value) =>
  decimalOf(value) || (typeof value === 'string' && parseDate(value) !== undefined)
    ? undefined
    : 'must be a number, or a date such as "2026-03-01T12:00:00Z"';

const ordering = (description: string, accepts: (sign: number) => boolean) =>
  comparing(description, orderable, (actual, expected, budget) => {
    const sign = order(actual, expected, budget);
    return typeof sign === 'string' ? sign : accepts(sign);
  });

const onText = (
  description: string,
  test: (text: string, expected: string, budget: Budget) => boolean,
  problem?: (expected: string, budget: Budget) => string | undefined,
) =>
  comparing(
    description,
    (expected, budget) => (typeof expected === 'string' ? problem?.(expected, budget) : 'must be text, in quotes'),
    (actual, expected, budget) =>
      typeof actual === 'string' ? test(actual, textOf(expected, budget), budget) : `${describe(actual)} is not text`,
  );

const contains: Compare = (actual, expected, budget) => {
  if (Array.isArray(actual)) return actual.some((item) => equals(item, expected, budget) === true);
  if (typeof actual !== 'string') return `${describe(actual)} is not text or a list`;
  if (expected === null) return 'text cannot contain null';
  return textOf(actual, budget).includes(textOf(expected, budget));
};

export const operators = {
  eq: comparing('Is equal to the value.', single, equals),
  ne: comparing('Is present and differs from the value.', single, (...operands) => opposite(equals(...operands))),
  gt: ordering('Is a greater number, or a later date.', (sign) => sign > 0),
  gte: ordering('Is at least this number or date.', (sign) => sign >= 0),
  lt: ordering('Is a smaller number, or an earlier date.', (sign) => sign < 0),
  lte: ordering('Is at most this number or date.', (sign) => sign <= 0),
  in: comparing('Is equal to an entry of the list.', list, (actual, entries, budget) =>
    isAmong(actual, entries as Value[], budget),
  ),
  not_in: comparing('Is present and equal to no entry of the list.', list, (actual, entries, budget) =>
    opposite(isAmong(actual, entries as Value[], budget)),
  ),
  contains: comparing('Is text with the value in it, or a list with an item equal to the value.', single, contains),
  starts_with: onText('Is text that starts with the value.', (text, start) => text.startsWith(start)),
  ends_with: onText('Is text that ends with the value.', (text, end) => text.endsWith(end)),
  exists: {
    description: 'With `true`: is present and not null. With `false`: is missing or null.',
    problem: (expected) => (typeof expected === 'boolean' ? undefined : 'must be true or false'),
    holds: (actual, expected) => isAbsent(actual) !== expected,
  },
  matches: onText('Is text in which the RE2 pattern is found.', matchesPattern, patternProblem),
} satisfies Record<string, Operator>;

export type OperatorName = keyof typeof operators;
