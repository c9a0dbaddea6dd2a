// The chosen fields of an HTTP Request, and their types.
import { LosslessNumber } from 'lossless-json';
import { z } from 'zod';
import { blankAsNull, name } from '../api/common.ts';
import { nodeLimits } from '../limits.ts';
import { isObject, type Value, type ValueObject } from '../payloads/value.ts';
import { Budget } from '../templates/budget.ts';
import { decimalOf, operandOf } from '../templates/decimals.ts';
import { render, renderValue, TemplateError } from '../templates/index.ts';
import { instantOf, parseDate } from '../templates/instants.ts';
import { moneyPipes } from '../templates/pipes/money.ts';
import type { Scope } from '../templates/scope.ts';
import { describe, isEmpty, payForJson, textOf } from '../templates/values.ts';
import { template } from './nodes/node.ts';

export const fieldSchema = z.strictObject({
  name: name.describe('Its name in the request.'),
  value: template('text').describe('One placeholder alone keeps the type of its value.'),
  type: z.enum(['auto', 'text', 'number', 'boolean', 'money', 'date', 'time', 'period']).default('auto'),
  currency: blankAsNull(template('text')).default(null).describe('For money: a code such as `EUR`.'),
  locale: blankAsNull(template('text')).default(null).describe('For money: by default `en-US`.'),
});

type Field = z.output<typeof fieldSchema>;

const BOOLEANS = new Map(
  Object.entries({ true: true, on: true, yes: true, 1: true, false: false, off: false, no: false, 0: false }),
);

/** As forms and spreadsheets spell them. */
export const booleanOf = (text: string) => BOOLEANS.get(text.trim().toLowerCase());

function misfit(value: Value, wanted: string): never {
  throw new TemplateError(`${describe(value)} is not ${wanted}`);
}

const inUtc = (value: Value, wanted: string, written = value) =>
  new Date(instantOf(written) ?? misfit(value, wanted)).toISOString().replace(/\.\d+/, '');

/** A year, a quarter or a month is its first moment. */
function periodOf(value: Value, text: string): string {
  const [, year, quarter, month = '01'] = /^(\d{4})(?:[- ]?Q([1-4])|-(\d\d))?$/i.exec(text.trim()) ?? [];
  const first = quarter ? String(Number(quarter) * 3 - 2).padStart(2, '0') : month;
  return inUtc(value, 'a period', year ? `${year}-${first}-01` : value);
}

function moneyOf(value: Value, { currency, locale }: Field, scope: Scope, budget: Budget): Value {
  // Such as "$1,200.00", which the sender has formatted already.
  if (typeof value === 'string' && !decimalOf(value) && /\d/.test(value)) return value;
  operandOf(value, budget);
  if (currency === null) return textOf(value, budget).trim();
  const { parameters } = moneyPipes.money;
  const given = [currency, locale].filter((source) => source !== null);
  const read = given.map((source, index) =>
    parameters[index]!.read(() => render(source, scope, 'text').trim(), budget),
  );
  return moneyPipes.money.apply(value, read, budget, scope) ?? null;
}

function typed(field: Field, scope: Scope, budget: Budget): Value {
  const value = renderValue(field.value, scope) ?? null;
  payForJson(value, budget);
  if (field.type === 'auto' || value === null) return value;
  const text = textOf(value, budget);
  if (field.type === 'text') return text;
  if (typeof value === 'string' && isEmpty(value, budget)) return null;
  switch (field.type) {
    case 'number': {
      const digits = operandOf(value, budget).toFixed();
      return typeof value === 'string' ? new LosslessNumber(digits) : value;
    }
    case 'boolean':
      return booleanOf(text) ?? misfit(value, 'true or false');
    case 'money':
      return moneyOf(value, field, scope, budget);
    case 'date':
      return inUtc(value, 'a date');
    case 'time':
      return inUtc(
        value,
        'a time',
        /^\s*\d\d?:\d\d/.test(text) ? `1970-01-01T${text.trim().replace(/^\d:/, '0$&')}` : value,
      );
    case 'period':
      return periodOf(value, text);
  }
}

export function renderFields(fields: Field[], scope: Scope): ValueObject {
  const budget = new Budget();
  const entries = fields.map((field): [string, Value] => {
    try {
      return [field.name, typed(field, scope, budget)];
    } catch (error) {
      throw error instanceof TemplateError ? new TemplateError(`the field ${field.name}: ${error.message}`) : error;
    }
  });
  return Object.fromEntries(entries);
}

/** "Fill in defaults": a field for each of an example record's own. */
export function defaultFields(record: Value): Field[] {
  const entries = isObject(record) ? Object.entries(record).filter(([key]) => name.safeParse(key).success) : [];
  return entries.slice(0, nodeLimits.httpFields).map(([key, value]) => ({
    name: key,
    value: `{{payload${/^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`}}}`,
    type: typeof value === 'string' && parseDate(value) !== undefined ? 'date' : 'auto',
    currency: null,
    locale: null,
  }));
}
