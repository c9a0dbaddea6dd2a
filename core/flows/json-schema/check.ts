import { type OutputUnit, type SchemaDraft, validate } from '@cfworker/json-schema';
import { isLosslessNumber } from 'lossless-json';
import { pathText } from '../../api/validate.ts';
import { nodeLimits } from '../../limits.ts';
import { isObject, type Value } from '../../payloads/value.ts';
import { Budget } from '../../templates/budget.ts';
import { shorten, TemplateError } from '../../templates/errors.ts';
import { bounded, type Extent } from './bounded.ts';
import { coerce } from './coerce.ts';
import { hasEndlessCycle } from './cycles.ts';
import { withExactNumbers } from './exact.ts';
import { indexed, type JsonSchema } from './schema.ts';

export type SchemaError = { path: string; message: string };

/** Errors that only announce those that follow. */
const HEADINGS = new Set(
  '$ref $recursiveRef allOf if properties additionalProperties unevaluatedProperties items prefixItems additionalItems unevaluatedItems dependentSchemas'.split(
    ' ',
  ),
);

function draftOf({ $schema }: JsonSchema): SchemaDraft {
  const [, old] = /draft-0([467])/.exec(String($schema)) ?? [];
  return old ? (old === '4' ? '4' : '7') : '2020-12';
}

function plain(value: Value, extent: Extent): unknown {
  extent.values++;
  if (isLosslessNumber(value)) return Number(value.value);
  if (Array.isArray(value)) {
    extent.pairs += value.length ** 2;
    return value.map((item) => plain(item, extent));
  }
  if (!isObject(value)) return value;
  const members = Object.entries(value).map(([key, member]) => {
    // The library puts keys in URIs, which cannot hold half a surrogate pair.
    const whole = key.replace(/\p{Cs}/gu, '\uFFFD');
    extent.keys.add(whole);
    return [whole, plain(member, extent)];
  });
  return Object.fromEntries(members);
}

function errorOf({ keyword, instanceLocation, error }: OutputUnit): SchemaError {
  const keys = instanceLocation
    .split('/')
    .slice(1)
    .map((key) => decodeURIComponent(key).replaceAll('~1', '/').replaceAll('~0', '~'))
    .map((key) => (/^\d{1,9}$/.test(key) ? Number(key) : key));
  const at = (message: string, ...more: string[]) => ({
    path: shorten(pathText([...keys, ...more]), 200),
    message: shorten(message, 300),
  });

  const [, missing] = /^Instance .*does not have (?:required property )?"(.*)"\.$/s.exec(error) ?? [];
  if (missing !== undefined) return at('is required', missing);
  const [, found, wanted] = /^Instance type "(.*)" is invalid. Expected "(.*)"\.$/.exec(error) ?? [];
  if (wanted) return at(`must be ${wanted.replaceAll('", "', ' or ')}, not ${found}`);
  const [, pattern] = /^String does not match format "pattern (.*)"\.$/s.exec(error) ?? [];
  if (pattern !== undefined) return at(`does not match the pattern ${pattern}`);
  if (keyword === 'false') return at('is not allowed');
  if (keyword === 'maxProperties') return at(error.replace(/.*at least (.*)\./, 'can have at most $1'));
  return at(error.replace(/^(?:Instance|String|Array) |\.$/g, '').replace('"safe url"', '"url"'));
}

/** A field that fits none of its choices has one error, and not each choice's too. */
function withoutChoices(units: OutputUnit[]): OutputUnit[] {
  let choice: string | undefined;
  return units.filter(({ keyword, keywordLocation, instanceLocation }) => {
    if (choice && (keywordLocation.startsWith(choice) || keyword === 'false')) return false;
    // At the top, the choices' own errors are all that names a field.
    const isChoice = /^(?:anyOf|oneOf)$/.test(keyword) && instanceLocation !== '#';
    choice = isChoice || keyword === 'propertyNames' ? `${keywordLocation}/` : undefined;
    return !HEADINGS.has(keyword);
  });
}

/** With `fromText`, the value that comes back has its strings read as the schema's types. */
export function checkAgainst(schema: JsonSchema, given: Value, fromText = false) {
  const { root, lookup, parts } = indexed(schema);
  const budget = new Budget();
  try {
    const value = fromText ? (coerce(given, [root], lookup, budget) ?? {}) : given;
    const extent = { keys: new Set<string>(), pairs: 0, values: 0 };
    const exact = withExactNumbers(value, parts, budget);
    const instance = plain(exact.value, extent);
    // The library keeps every error, and those of a large record could fill the memory.
    const stopsEarly = extent.values > nodeLimits.fullyListedValues;
    const units = bounded(
      parts,
      extent,
      budget,
      () => validate(instance, root, draftOf(schema), lookup, stopsEarly).errors,
    );
    const listed = withoutChoices(units).slice(0, nodeLimits.listedErrors);
    return {
      value,
      errors: listed.map((unit) => errorOf({ ...unit, error: exact.restore(unit.keyword, unit.error) })),
    };
  } catch (error) {
    if (error instanceof RangeError) {
      throw new TemplateError(
        hasEndlessCycle(indexed(schema))
          ? 'The schema refers to itself without end'
          : 'The schema nests too deeply to check this record. Flatten its chains of $ref, allOf, anyOf or oneOf',
      );
    }
    throw error instanceof TemplateError ? new TemplateError(`The schema cannot be checked: ${error.message}`) : error;
  }
}

export const listErrors = (errors: SchemaError[]) =>
  shorten(errors.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join('; '), 500);
