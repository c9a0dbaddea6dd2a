import { isLosslessNumber, type LosslessNumber } from 'lossless-json';
import { templateLimits } from '../limits.ts';
import { isObject, stringifyValue, type Value, type ValueObject } from '../payloads/value.ts';
import type { Budget } from './budget.ts';
import { shorten, TemplateError } from './errors.ts';

/** What an expression gives: undefined where the data has nothing. */
export type Found = Value | undefined;

export const isNumber = (value: Found): value is number | LosslessNumber =>
  typeof value === 'number' || isLosslessNumber(value);

export const isAbsent = (value: Found): value is null | undefined => value === undefined || value === null;

export function isEmpty(value: Found, budget: Budget): boolean {
  if (typeof value === 'string') return textOf(value, budget).trim() === '';
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) ? entriesOf(value, budget).length === 0 : isAbsent(value);
}

/** Forms, XML and headers have only text, so "false" and "0" count as false too. */
export const isTrue = (value: Found, budget: Budget) =>
  !isEmpty(value, budget) &&
  (Array.isArray(value) || isObject(value) || !/^(false|-?0(\.0+)?)$/i.test(textOf(value, budget)));

export function entriesOf(object: ValueObject, budget: Budget): [string, Value][] {
  const entries = Object.entries(object);
  budget.spendSteps(entries.length);
  return entries;
}

export function textOf(value: Found, budget: Budget): string {
  if (isAbsent(value)) return '';
  if (typeof value !== 'string') return jsonOf(value, budget);
  budget.spendChars(value.length);
  return value;
}

export function jsonOf(value: Found, budget: Budget): string {
  payForJson(value ?? null, budget);
  return stringifyValue(value ?? null);
}

// A list can hold the same large value many times over, so its size is known only by walking it.
export function payForJson(value: Value, budget: Budget, depth = 0): void {
  if (depth > templateLimits.valueNestingLevels) {
    throw new TemplateError(`the value nests deeper than ${templateLimits.valueNestingLevels} levels`);
  }
  if (typeof value === 'string') {
    // A control character may be written as six.
    budget.spendChars(value.length * (/[^\P{Cc}\t\n\r]/u.test(value) ? 6 : 1) + 3);
  } else if (Array.isArray(value)) {
    budget.spendChars(3);
    for (const item of value) payForJson(item, budget, depth + 1);
  } else if (isObject(value)) {
    budget.spendChars(3);
    for (const key of Object.keys(value)) {
      payForJson(key, budget, depth);
      payForJson(value[key]!, budget, depth + 1);
    }
  } else {
    budget.spendChars(String(value).length + 1);
  }
}

/** A value as a message may quote it: never more than a few dozen characters of a sender's data. */
export function describe(value: Found): string {
  if (value === undefined) return 'a missing value';
  if (Array.isArray(value)) return 'a list';
  if (isObject(value)) return 'an object';
  return typeof value === 'string' ? JSON.stringify(shorten(value)) : shorten(String(value));
}

export function required(value: Found, budget: Budget): Found {
  if (!isEmpty(value, budget)) return value;
  throw new TemplateError(`the value is ${value === undefined ? 'missing' : value === null ? 'null' : 'empty'}`);
}
