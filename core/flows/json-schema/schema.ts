// A JSON Schema as a setting: what is checked on save.
import { dereference, type Schema } from '@cfworker/json-schema';
import { z } from 'zod';
import { isRecord } from '../../api/patch.ts';
import { toBytes } from '../../bytes.ts';
import { messageOf } from '../../errors.ts';
import { patternProblem } from '../../filters/patterns.ts';
import { nodeLimits } from '../../limits.ts';
import { Budget } from '../../templates/budget.ts';
import { describe } from '../../templates/values.ts';
import { KiB } from '../../units.ts';
import { hasEndlessCycle } from './cycles.ts';
import { isLongDigits } from './exact.ts';

export type JsonSchema = Record<string, unknown>;
export type Lookup = Record<string, Schema | boolean>;

/** RE2 writes `\u00e9` as `\x{00e9}`. */
export const asRe2 = (pattern: string) =>
  pattern.replace(/\\(?:u([\da-f]{4})|u\{([\da-f]+)\}|.)/gis, (whole, four, any) =>
    (four ?? any) ? `\\x{${four ?? any}}` : whole,
  );

const pattern = z.string().superRefine((source, context) => {
  const problem = patternProblem(asRe2(source), new Budget());
  if (problem) context.addIssue(problem);
});

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'] as const;
const each = (keywords: string, schema: z.ZodType) =>
  Object.fromEntries(keywords.split(' ').map((keyword) => [keyword, schema.optional()]));

const inner: z.ZodType = z.preprocess(
  (value) => (typeof value === 'boolean' ? {} : value),
  z.lazy(() => keywords.superRefine(refuseIfNothingKnown)),
);
const names = z.array(z.string(), 'must be a list of names');
const numeric = (schema: z.ZodType) =>
  z.preprocess((value) => (isLongDigits(value) ? (value.startsWith('-') ? -1 : 1) : value), schema);
const asList = (value: unknown) => (Array.isArray(value) ? value : [value]);

/** The validator takes a schema on trust: it would read `"required": "id"` as two names, and ignore `"minimum": "x"`. */
const keywords = z.looseObject({
  ...each('type', z.union([z.enum(TYPES), z.array(z.enum(TYPES))], `must be among ${TYPES.join(', ')}`)),
  ...each('required', names),
  ...each('enum', z.array(z.unknown())),
  ...each('pattern', pattern),
  ...each('$ref $id $schema $anchor format', z.string()),
  ...each('minimum maximum', numeric(z.number())),
  ...each('multipleOf', numeric(z.number().positive())),
  ...each('exclusiveMinimum exclusiveMaximum', numeric(z.union([z.number(), z.boolean()], 'must be a number'))),
  ...each('minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties', z.int().min(0)),
  ...each('uniqueItems', z.boolean()),
  ...each('not if then else contains propertyNames additionalProperties unevaluatedProperties', inner),
  ...each('additionalItems unevaluatedItems', inner),
  ...each('items', z.preprocess(asList, z.array(inner))),
  ...each('allOf anyOf oneOf prefixItems', z.array(inner).min(1)),
  ...each('properties $defs definitions dependentSchemas', z.record(z.string(), inner)),
  ...each('patternProperties', z.record(pattern, inner)),
  ...each('dependentRequired', z.record(z.string(), names)),
  ...each('dependencies', z.record(z.string(), z.union([names, inner]))),
  ...each('$dynamicRef', z.never('is not supported; use $ref')),
});

const OTHER_CHECKS = ['const', '$recursiveRef'];
/** These say something about a schema, and check nothing. */
const NOTES =
  /^(x-.*|\$(schema|id|anchor|recursiveAnchor|dynamicAnchor|vocabulary|comment|defs)|definitions|title|description|default|examples?|deprecated|nullable|(read|write)Only|content(Encoding|MediaType|Schema))$/;

const isCheck = (key: string) => !NOTES.test(key) && (Object.hasOwn(keywords.shape, key) || OTHER_CHECKS.includes(key));

/** Unknown keywords are ignored, so a sample payload or a misspelt keyword would accept everything. */
function checksNothing(schema: JsonSchema): string | undefined {
  const keys = Object.keys(schema);
  const unknown = keys.some(isCheck) ? undefined : keys.find((key) => !NOTES.test(key));
  if (unknown === undefined) return undefined;
  return `checks nothing, since ${describe(unknown)} is not a JSON Schema keyword. Use keywords such as "type", "required" and "properties", or {} to accept anything`;
}

/** Within a schema, an unknown keyword beside a note is most likely an extension. */
function refuseIfNothingKnown(schema: JsonSchema, context: z.RefinementCtx) {
  const problem = !Object.keys(schema).some((key) => NOTES.test(key)) && checksNothing(schema);
  if (problem) context.addIssue(problem);
}

function isTooDeep(schema: JsonSchema): boolean {
  let level: unknown[] = [schema];
  for (let depth = 0; depth < nodeLimits.schemaDepth; depth++) {
    level = level
      .flatMap((value) => Object.values(value as object))
      .filter((value) => value && typeof value === 'object');
  }
  return level.length > 0;
}

/** A copy, with every schema in it by its address. */
export function indexed(schema: JsonSchema) {
  const root = structuredClone(schema) as Schema;
  const lookup: Lookup = dereference(root);
  return { root, lookup, parts: [...new Set(Object.values(lookup))].filter(isRecord) as Schema[] };
}

function referenceProblem(schema: JsonSchema): string | undefined {
  try {
    const index = indexed(schema);
    const { lookup, parts } = index;
    const lost = parts.find((part) => part.$ref !== undefined && lookup[part['__absolute_ref__'] ?? ''] === undefined);
    if (lost) return `$ref "${lost.$ref}" is not in this schema, and others are not fetched`;
    return hasEndlessCycle(index)
      ? 'refers to itself without end. A $ref may lead back only from within a property or an item'
      : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export const jsonSchemaSchema = z
  .record(z.string(), z.unknown(), 'must be a JSON Schema, as an object')
  .superRefine((schema, context) => {
    if (isTooDeep(schema)) return context.addIssue(`can nest at most ${nodeLimits.schemaDepth} levels deep`);
    if (toBytes(JSON.stringify(schema)).length > nodeLimits.schemaBytes) {
      return context.addIssue(`can be at most ${nodeLimits.schemaBytes / KiB} KiB`);
    }
    const issues = keywords.safeParse(schema).error?.issues ?? [];
    for (const issue of issues) {
      const { message } = issue.code === 'invalid_key' ? issue.issues[0]! : issue;
      context.addIssue({ code: 'custom', path: issue.path, message });
    }
    const problem = issues.length === 0 && (checksNothing(schema) ?? referenceProblem(schema));
    if (problem) context.addIssue(problem);
  })
  .meta({ 'x-json-schema': true });
