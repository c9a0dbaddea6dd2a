import type { Schema } from '@cfworker/json-schema';
import { isObject, type Value } from '../../payloads/value.ts';
import type { Budget } from '../../templates/budget.ts';
import { numberFrom } from '../../templates/decimals.ts';
import { booleanOf } from '../fields.ts';
import type { Lookup } from './schema.ts';

type Part = Schema | boolean | undefined;

const NUMBER = /^\s*(?:\+|(-))?0*(\d+(?:\.\d+)?(?:e[+-]?\d+)?)\s*$/i;

/** These schemas, and all that they refer to or combine. */
function spread(parts: Part[], lookup: Lookup, budget: Budget): Schema[] {
  const found = new Set(parts);
  for (const part of found) {
    if (typeof part !== 'object') continue;
    budget.spendSteps(1);
    const { allOf = [], anyOf = [], oneOf = [], then, else: otherwise } = part;
    const referred = lookup[part['__absolute_ref__'] ?? ''];
    for (const other of [referred, then, otherwise, ...allOf, ...anyOf, ...oneOf]) found.add(other);
  }
  return [...found].filter((part) => typeof part === 'object');
}

const typesOf = ({ type, enum: choices = [], const: only }: Schema): string[] =>
  type ? [type].flat() : [...choices, only].filter((choice) => choice !== undefined).map((choice) => typeof choice);

function fromText(text: string, types: string[]): Value | undefined {
  if (types.length === 0 || types.includes('string')) return text;
  if (text.trim() === '') return types.includes('null') ? null : undefined;
  const digits = types.includes('number') || types.includes('integer') ? NUMBER.exec(text) : null;
  if (digits) return numberFrom(`${digits[1] ?? ''}${digits[2]}`);
  return types.includes('boolean') ? (booleanOf(text) ?? text) : text;
}

function itemSchema({ prefixItems, items }: Schema, index: number): Part {
  return prefixItems?.[index] ?? (Array.isArray(items) ? items[index] : items);
}

function memberSchema({ properties = {}, additionalProperties }: Schema, key: string): Part {
  return Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
}

/** Reads a form's strings as the types that the schema wants. A blank that is not meant as text was not filled in. */
export function coerce(value: Value, parts: Part[], lookup: Lookup, budget: Budget): Value | undefined {
  const schemas = spread(parts, lookup, budget);
  if (schemas.length === 0) return value;
  const types = schemas.flatMap(typesOf);
  const within = (member: Value, pick: (schema: Schema) => Part) => coerce(member, schemas.map(pick), lookup, budget);

  // A form cannot tell one ticked box from a list of one.
  const wantsList = types.includes('array') && types.every((type) => type === 'array' || type === 'null');
  if (Array.isArray(value) || (wantsList && value !== '' && value !== null)) {
    return [value].flat().map((item, index) => within(item, (schema) => itemSchema(schema, index)) ?? item);
  }
  if (!isObject(value)) return typeof value === 'string' ? fromText(value, types) : value;
  const members = Object.entries(value).map(([key, member]) => [
    key,
    within(member, (schema) => memberSchema(schema, key)),
  ]);
  return Object.fromEntries(members.filter(([, member]) => member !== undefined));
}
