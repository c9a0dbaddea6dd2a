// The library compares doubles. Where one would round, each number of the record and of the schema is replaced by its
// rank among them, plus a half if it has a fraction. That keeps order, equality and `integer` exact.
import type { Schema } from '@cfworker/json-schema';
import Big from 'big.js';
import { isLosslessNumber, isNumber, isSafeNumber, LosslessNumber } from 'lossless-json';
import { isObject, type Value } from '../../payloads/value.ts';
import type { Budget } from '../../templates/budget.ts';

type Numeric = number | LosslessNumber;

const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'] as const;
const QUOTING_NUMBERS = new Set([...BOUNDS, 'multipleOf', 'const', 'enum']);

/** How settings hold a number that a double cannot. */
export const isLongDigits = (value: unknown): value is string =>
  typeof value === 'string' && isNumber(value) && !isSafeNumber(value);

const isNumeric = (value: unknown): value is Numeric => typeof value === 'number' || isLosslessNumber(value);
const isLong = (number: Numeric) => isLosslessNumber(number) && !isSafeNumber(number.value);
const textOf = (number: Numeric) => String(isLong(number) ? new Big(String(number)) : Number(String(number)));

function mapLeaves(value: Value, change: (leaf: Value) => Value): Value {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
  if (!isObject(value)) return change(value);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mapLeaves(member, change)]));
}

function numbersIn(value: Value, found: Numeric[] = []): Numeric[] {
  if (isNumeric(value)) found.push(value);
  else if (typeof value === 'object' && value) for (const member of Object.values(value)) numbersIn(member, found);
  return found;
}

const asNumbers = (setting: unknown) =>
  mapLeaves(setting as Value, (leaf) => (isLongDigits(leaf) ? new LosslessNumber(leaf) : leaf));

const numbersOf = (part: Schema) => numbersIn(asNumbers([...QUOTING_NUMBERS].map((keyword) => part[keyword] ?? null)));

/** The power of ten of the last digit that is not zero. */
const scaleOf = ({ c, e }: Big) => e + 1 - c.length;

function isMultiple(number: Big, divisor: Big, budget: Budget) {
  budget.spendSteps(((number.c.length + divisor.c.length) / 30) ** 2);
  if (number.eq(0)) return true;
  // A divisor has fewer than four twos or fives for each digit, so more zeros than that change nothing.
  const zeros = Math.min(scaleOf(number) - scaleOf(divisor), 4 * divisor.c.length);
  return zeros >= 0 && BigInt(number.c.join('') + '0'.repeat(zeros)) % BigInt(divisor.c.join('')) === 0n;
}

/** Changes `parts` in place, and may add some. `restore` puts the real numbers back in an error's text. */
export function withExactNumbers(value: Value, parts: Schema[], budget: Budget) {
  const numbers = numbersIn(value, parts.flatMap(numbersOf));
  if (!numbers.some(isLong)) return { value, restore: (_: string, error: string) => error };

  const sorted = [...new Set(numbers.map(textOf))].toSorted((a, b) => Number(a) - Number(b) || new Big(a).cmp(b));
  const ranks = new Map(sorted.map((text, index) => [text, index + (scaleOf(new Big(text)) < 0 ? 1.5 : 1)]));
  const ranked = (tree: Value) => mapLeaves(tree, (leaf) => (isNumeric(leaf) ? ranks.get(textOf(leaf))! : leaf));
  // Long digits among the choices may have been meant as text.
  const readings = (choice: Value) => [
    ranked(asNumbers(choice)),
    ...(numbersIn(asNumbers(choice)).some(isLong) ? [ranked(choice)] : []),
  ];

  for (const part of parts.splice(0)) {
    const more: Schema[] = [];
    for (const bound of BOUNDS.filter((keyword) => part[keyword] !== undefined))
      Object.assign(part, { [bound]: ranked(asNumbers(part[bound])) });
    if (Array.isArray(part.enum)) part.enum = part.enum.flatMap(readings);
    if (part.const !== undefined) {
      const [only, other] = readings(part.const);
      part.const = other === undefined ? only : undefined;
      if (other !== undefined) more.push({ enum: [only, other] });
    }
    const divisor = asNumbers(part.multipleOf);
    if (isNumeric(divisor)) {
      const by = new Big(textOf(divisor));
      budget.spendSteps(sorted.length / 10);
      const misfits = sorted.filter((text) => !isMultiple(new Big(text), by, budget));
      const isMisfit = { enum: misfits.map((text) => ranks.get(text)) };
      // Above every rank, so none is a multiple of it.
      const multipleOf = sorted.length + ranks.get(textOf(divisor))!;
      // oxlint-disable-next-line unicorn/no-thenable -- It is JSON Schema's keyword.
      more.push({ if: isMisfit, then: { multipleOf } });
      parts.push(isMisfit);
      delete part.multipleOf;
    }
    if (more.length > 0) part.allOf = [...(part.allOf ?? []), ...more];
    parts.push(part);
  }

  const realOf = (token: string) => (token.startsWith('"') ? token : sorted[(parseInt(token) - 1) % sorted.length]!);
  const restore = (keyword: string, error: string) =>
    QUOTING_NUMBERS.has(keyword) ? error.replace(/"(?:[^"\\]|\\.)*"|\d+(?:\.5)?/g, realOf) : error;
  return { value: ranked(value), restore };
}
