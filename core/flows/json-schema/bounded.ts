// The library runs `pattern` on the native engine, which can hang, and has no limit on its work. So it gets a copy
// of the schema in which RE2 has done the matching, and which charges a budget each time that a part of it is applied.
import { format, type Schema } from '@cfworker/json-schema';
import { matchesPattern } from '../../filters/patterns.ts';
import type { Budget } from '../../templates/budget.ts';
import { asRe2 } from './schema.ts';

/** Of a record: what keywords that look across members will have to get through. */
export interface Extent {
  values: number;
  keys: Set<string>;
  /** The pairs of items in all its lists. */
  pairs: number;
}

const PAIRS_PER_STEP = 100;

const isUrl = (text: string) => /^(?:https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text);

/** Runs `work` with the parts changed in place. The library's formats are global, and are put back afterwards. */
export function bounded<T>(parts: Schema[], extent: Extent, budget: Budget, work: () => T): T {
  // The library's own `url` backtracks.
  const formats: typeof format = { 'safe url': isUrl };
  const matches = (pattern: string) => (text: string) => matchesPattern(text, asRe2(pattern), budget);

  for (const part of parts) {
    const { pattern, patternProperties = {}, uniqueItems } = part;
    if (part.format === 'url') part.format = 'safe url';
    if (typeof pattern === 'string') {
      formats[`pattern ${pattern}`] = matches(pattern);
      part.allOf = [...(part.allOf ?? []), { format: `pattern ${pattern}` }];
    }
    for (const [keyPattern, schema] of Object.entries(patternProperties)) {
      const properties = Object.assign(Object.create(null), part.properties);
      budget.spendSteps(extent.keys.size);
      for (const key of [...extent.keys].filter(matches(keyPattern))) {
        properties[key] = { allOf: [properties[key] ?? true, schema] };
      }
      part.properties = properties;
    }
    delete part.pattern;
    delete part.patternProperties;

    if (uniqueItems === true) budget.spendSteps(extent.pairs / PAIRS_PER_STEP);
    const steps = 1 + Object.keys(part.properties ?? {}).length / 10 + (part.enum?.length ?? 0) / 100;
    const { type } = part;
    Object.defineProperty(part, 'type', {
      get() {
        budget.spendSteps(steps);
        return type;
      },
    });
  }

  Object.assign(format, formats);
  try {
    return work();
  } finally {
    for (const name of Object.keys(formats)) delete format[name];
  }
}
