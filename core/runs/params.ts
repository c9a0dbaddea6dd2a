// A webhook's named parameters.
import { toBytes } from '../bytes.ts';
import { runLimits } from '../limits.ts';
import { parseJson, type Value, type ValueObject } from '../payloads/value.ts';
import { render, TemplateError } from '../templates/index.ts';
import { findPlaceholders } from '../templates/placeholders.ts';
import type { Scope } from '../templates/scope.ts';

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
