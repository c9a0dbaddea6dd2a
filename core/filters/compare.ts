import type { Value } from '../payloads/value.ts';
import type { Budget } from '../templates/budget.ts';
import { decimalOf } from '../templates/decimals.ts';
import { parseDate } from '../templates/instants.ts';
import { describe, isNumber, textOf } from '../templates/values.ts';

/** Whether a comparison holds, or why it cannot be made. */
export type Outcome = boolean | string;

export function equals(actual: Value, expected: Value, budget: Budget): Outcome {
  budget.spendSteps(1);
  if (actual === null || expected === null) return actual === expected;
  if (typeof actual === 'string' && typeof expected === 'string') {
    if (actual.length === expected.length) budget.spendChars(actual.length);
    return actual === expected;
  }
  if (typeof expected === 'boolean') {
    return typeof actual === 'boolean' ? actual === expected : `${describe(actual)} is not true or false`;
  }
  if (isNumber(expected) || (isNumber(actual) && decimalOf(expected))) {
    const sign = order(actual, expected, budget);
    return typeof sign === 'string' ? sign : sign === 0;
  }
  return `${describe(actual)} cannot be compared with ${describe(expected)}`;
}

/** Below, at or above zero as `actual` is less than, equal to or more than `expected`; or why there is no order. */
export function order(actual: Value, expected: Value, budget: Budget): number | string {
  const text = typeof actual === 'string' || isNumber(actual) ? textOf(actual, budget) : '';
  const bound = textOf(expected, budget);
  const number = decimalOf(bound);
  if (number) return decimalOf(text)?.cmp(number) ?? `${describe(actual)} is not a number`;

  const date = parseDate(bound);
  if (date === undefined) return `${describe(expected)} is not a number`;
  const instant = parseDate(text);
  return instant === undefined ? `${describe(actual)} is not a date` : instant - date;
}

/** A list may mix types. The value is incomparable only if no entry can be compared with it. */
export function isAmong(actual: Value, list: Value[], budget: Budget): Outcome {
  const outcomes = list.map((entry) => equals(actual, entry, budget));
  return outcomes.includes(true) || (outcomes.includes(false) ? false : (outcomes[0] ?? false));
}

export const opposite = (outcome: Outcome): Outcome => (typeof outcome === 'string' ? outcome : !outcome);
