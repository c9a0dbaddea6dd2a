import { RE2JS, RE2JSException } from 're2js';
import { filterLimits } from '../limits.ts';
import type { Budget } from '../templates/budget.ts';
import { boundedCache } from '../templates/cache.ts';
import { shorten, TemplateError } from '../templates/errors.ts';

const CACHED_PATTERNS = 64;
const cached = boundedCache<RE2JS | string>(CACHED_PATTERNS);

/** The compiled pattern, or what is wrong with it. */
function compile(pattern: string, budget: Budget): RE2JS | string {
  if (pattern.length > filterLimits.textChars) return `can have at most ${filterLimits.textChars} characters`;
  budget.spendOnSetup(pattern);
  return cached(pattern, () => {
    try {
      const compiled = RE2JS.compile(pattern);
      const fits = compiled.programSize() <= filterLimits.patternInstructions;
      return fits ? compiled : 'is too large a pattern: use fewer or smaller repeats';
    } catch (error) {
      if (!(error instanceof RE2JSException)) throw error;
      return `is not a valid RE2 pattern (${shorten(error.message.replace('error parsing regexp: ', ''), 100)})`;
    }
  });
}

export function patternProblem(pattern: string, budget: Budget): string | undefined {
  const compiled = compile(pattern, budget);
  return typeof compiled === 'string' ? compiled : undefined;
}

export function matchesPattern(text: string, pattern: string, budget: Budget): boolean {
  const compiled = compile(pattern, budget);
  if (typeof compiled === 'string') throw new TemplateError(`the value ${compiled}`);
  // The time is linear in the text, but each character may visit every instruction.
  budget.spendChars(text.length * compiled.programSize());
  // `test` would build an automaton, and leave up to 8 MB of it behind in every cached pattern.
  return compiled.matcher(text).find();
}

/** `*` stands for any run of characters. Taking the first place where each piece fits never needs a second try. */
export function matchesWildcard(text: string, pattern: string): boolean {
  const [first = '', ...pieces] = pattern.split('*');
  const last = pieces.pop();
  if (last === undefined) return text === pattern;
  if (!text.startsWith(first)) return false;

  let offset = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, offset);
    if (found < 0) return false;
    offset = found + piece.length;
  }
  return text.length - last.length >= offset && text.endsWith(last);
}
