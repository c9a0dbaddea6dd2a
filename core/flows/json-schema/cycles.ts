import type { Schema } from '@cfworker/json-schema';
import { isRecord } from '../../api/patch.ts';

interface Indexed {
  root: Schema;
  lookup: Record<string, Schema | boolean>;
  parts: Schema[];
}

/** The schemas that apply to the same value as this one, and not to a member of it. */
function appliedInPlace(part: Schema, { root, lookup }: Indexed): Schema[] {
  const { allOf = [], anyOf = [], oneOf = [], dependentSchemas = {}, dependencies = {} } = part;
  const referred = [lookup[part['__absolute_ref__'] ?? ''], part.$recursiveRef === '#' && root];
  const dependent = [...Object.values(dependencies), ...Object.values(dependentSchemas)];
  const conditional = [part.not, part.if, part.then, part.else];
  return [referred, allOf, anyOf, oneOf, dependent, conditional].flat().filter(isRecord) as Schema[];
}

/** Whether a check could come back to the same schema for the same value. Not recursive, since a chain may be long. */
export function hasEndlessCycle(schema: Indexed): boolean {
  const next = new Map(schema.parts.map((part) => [part, appliedInPlace(part, schema)]));
  const entering = new Map<Schema, number>();
  for (const target of [...next.values()].flat()) entering.set(target, (entering.get(target) ?? 0) + 1);

  // Takes away each schema that no remaining one leads to. Only a cycle leaves any over.
  const taken = schema.parts.filter((part) => !entering.has(part));
  for (const part of taken) {
    for (const target of next.get(part) ?? []) {
      const left = (entering.get(target) ?? 0) - 1;
      entering.set(target, left);
      if (left === 0) taken.push(target);
    }
  }
  return [...entering.values()].some((left) => left > 0);
}
