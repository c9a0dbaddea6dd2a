// A webhook's named parameters.
import { z } from 'zod';
import { toBytes } from '../bytes.ts';
import { runLimits, textLimits } from '../limits.ts';
import { parseJson, type Value, type ValueObject } from '../payloads/value.ts';
import { render, TemplateError, templateSchema } from '../templates/index.ts';
import { findPlaceholders } from '../templates/placeholders.ts';
import type { Scope } from '../templates/scope.ts';

export const paramsSchema = z
  .record(
    z
      .string()
      .regex(
        new RegExp(`^[A-Za-z]\\w{0,${textLimits.paramName - 1}}$`),
        `must be a letter, then up to ${textLimits.paramName - 1} letters, digits or underscores`,
      ),
    templateSchema('text').trim().nullable(),
  )
  .transform((all) => Object.fromEntries(Object.entries(all).filter((entry): entry is [string, string] => !!entry[1])))
  .refine((all) => Object.keys(all).length <= runLimits.params, `must be at most ${runLimits.params}`);

/** A template that is one placeholder keeps its value's type. */
function valueOf(template: string, scope: Scope): Value {
  const [first] = findPlaceholders(template);
  const bare = first?.start === 0 && first.end === template.length;
  const text = render(template, scope, bare ? 'json' : 'text');
  if (toBytes(text).length > runLimits.paramBytes) {
    throw new TemplateError(`it is larger than the limit of ${runLimits.paramBytes} bytes`);
  }
  return bare ? parseJson(text) : text;
}

/** One that cannot be worked out is null, and `complain` hears why. */
export function bindParams(
  templates: Record<string, string>,
  scope: Scope,
  complain?: (name: string, reason: string) => void,
): ValueObject {
  const bound = Object.entries(templates).map(([name, template]): [string, Value] => {
    try {
      return [name, valueOf(template, { ...scope, params: undefined })];
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      complain?.(name, error.message);
      return [name, null];
    }
  });
  return Object.fromEntries(bound);
}
