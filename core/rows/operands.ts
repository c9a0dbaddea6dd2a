// A filter's value, read as what its column holds.
import { base64, hex } from '@scure/base';
import type { Scalar } from '../api/view.ts';
import type { ColumnKind } from './table.ts';
import { isDate, utcTime } from './times.ts';

/** Thrown where the field is not known; the query builder adds it. */
export class BadValue extends Error {}

export const isNumeral = (text: string) => /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,3})?$/i.test(text);

function hexOfBase64(text: string) {
  try {
    return hex.encode(base64.decode(text));
  } catch {
    return undefined;
  }
}

type Reader = [expected: string, read: (text: string) => string | undefined];

const number: Reader = ['a number such as 1234.5', (text) => (isNumeral(text) ? text : undefined)];

const READERS: Partial<Record<ColumnKind, Reader>> = {
  integer: number,
  decimal: number,
  boolean: ['true or false', (text) => (/^(true|1)$/i.test(text) ? '1' : /^(false|0)$/i.test(text) ? '0' : undefined)],
  date: ['a date such as 2030-01-31', (text) => (isDate(text) ? text : undefined)],
  time: ['a time such as 2030-01-31T12:00:00Z', utcTime],
  bytes: ['Base64', hexOfBase64],
};

/** As text that both databases read. Bytes become hex. */
export function operandOf(kind: ColumnKind, value: Scalar): string {
  const reader = READERS[kind];
  if (!reader) return String(value);
  const [expected, read] = reader;
  const operand = read(String(value).trim());
  if (operand === undefined) throw new BadValue(`must be ${expected}, not ${JSON.stringify(value)}`);
  return operand;
}

/** Rewrites a `like` pattern. A backslash makes the `%`, `_` or backslash after it plain, and is itself plain elsewhere. */
export const rewritePattern = (pattern: string, wildcards: Record<string, string>, plain: (text: string) => string) =>
  pattern.replace(/\\([%_\\])|./gsu, (match, escaped?: string) => wildcards[match] ?? plain(escaped ?? match));
