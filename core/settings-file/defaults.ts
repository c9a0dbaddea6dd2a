import { z } from 'zod';
import { isRecord } from '../api/patch.ts';
import { isSameTree, type Tree } from './trees.ts';

type Schema = z.core.$ZodType;

/** The object or the list that a schema wraps. Of a union, the variant that `value` is. */
function innermost(schema: Schema, value: unknown): Schema | undefined {
  if (schema instanceof z.ZodPipe)
    return innermost(schema.in instanceof z.ZodTransform ? schema.out : schema.in, value);
  if (schema instanceof z.ZodDiscriminatedUnion) {
    const key = schema.def.discriminator;
    const fits = (option: Schema) =>
      option instanceof z.ZodObject && z.safeParse(option.shape[key], (value as Tree)[key]).success;
    return schema.options.find(fits);
  }
  const { innerType } = (schema as z.ZodType).def as { innerType?: Schema };
  return innerType ? innermost(innerType, value) : schema;
}

function isDefault(field: Schema, value: unknown) {
  const absent = z.safeParse(field, undefined);
  return value === undefined || (absent.success && isSameTree(absent.data, value));
}

/** The fields of `schema` that differ from their defaults, in the schema's order. */
export function withoutDefaults<T>(schema: Schema, value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  const inner = innermost(schema, value);
  if (inner instanceof z.ZodArray && Array.isArray(value))
    return value.map((item: unknown) => withoutDefaults(inner.element, item)) as T;
  if (!(inner instanceof z.ZodObject) || !isRecord(value)) return value;
  const fields = Object.entries<Schema>(inner.shape).filter(([key, field]) => !isDefault(field, value[key]));
  return Object.fromEntries(fields.map(([key, field]) => [key, withoutDefaults(field, value[key])])) as T;
}
