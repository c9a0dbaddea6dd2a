import { type LosslessNumber, isLosslessNumber } from 'lossless-json';
import { Budget } from './budget.ts';
import { readJson } from './json.ts';

/**
 * Parsed data. A number that a double would print differently (`7615917337495251231`, `1.10`) is a `LosslessNumber`.
 * Objects may have a prototype and an own key `__proto__`, so read them with `valueAt`.
 */
export type Value = null | boolean | number | LosslessNumber | string | Value[] | ValueObject;
export type ValueObject = { [key: string]: Value };
export type Path = readonly (string | number)[];

export function isObject(value: Value | undefined): value is ValueObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isLosslessNumber(value);
}

/** Follows own keys and list positions only, so `constructor` and `length` are found only where a sender put them. */
export function valueAt(value: Value | undefined, path: Path): Value | undefined {
  let current = value;
  for (const key of path) {
    if (Array.isArray(current)) current = /^\d+$/.test(String(key)) ? current[Number(key)] : undefined;
    else if (isObject(current) && Object.hasOwn(current, key)) current = current[key];
    else return undefined;
  }
  return current;
}

/** A string, or a number as its exact digits. */
export function textOf(value: Value | undefined): string | undefined {
  if (typeof value === 'string') return value;
  return typeof value === 'number' || isLosslessNumber(value) ? value.toString() : undefined;
}

/** JSON with every digit. A sender's `isLosslessNumber` or `toJSON` key is plain data. */
export function stringifyValue(value: Value): string {
  if (isLosslessNumber(value)) return value.value;
  if (Array.isArray(value)) return `[${value.map(stringifyValue).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}:${stringifyValue(member)}`);
  return `{${members.join(',')}}`;
}

/** Keeps every digit, and the last of duplicate keys. Throws with the cause: bad syntax, or one of `payloadLimits`. */
export const parseJson = (text: string) => readJson(text, new Budget()) as Value;

/** Adds a form's field or an element's child. A repeated name becomes a list, and `__proto__` is a name like any other. */
export function addMember(object: ValueObject, key: string, value: Exclude<Value, Value[]>): void {
  const earlier = valueAt(object, [key]);
  if (Array.isArray(earlier)) earlier.push(value);
  else {
    const member = earlier === undefined ? value : [earlier, value];
    Object.defineProperty(object, key, { value: member, enumerable: true, writable: true, configurable: true });
  }
}
