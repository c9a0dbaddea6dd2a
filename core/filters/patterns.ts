import { RE2JS, RE2JSException } from 're2js';
import { filterLimits } from '../limits.ts';
import type { Budget } from '../templates/budget.ts';
import { boundedCache } from '../templates/cache.ts';
import { shorten } from '../templates/errors.ts';

const cached = boundedCache<RE2JS>(32);

function compile(pattern: string, budget: Budget): RE2JS {
  budget.spendOnSetup(pattern);
  return cached(pattern, () => RE2JS.compile(pattern));
}

export function patternProblem(pattern: string, budget: Budget): string | undefined {
  if (pattern.length > filterLimits.textChars) return `can have at most ${filterLimits.textChars} characters`;
  try {
    const tooLarge = compile(pattern, budget).programSize() > filterLimits.patternInstructions;
    return tooLarge ? 'is too large a pattern: use fewer or smaller repeats' : undefined;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    return `is not a valid RE2 pattern (${shorten(error.message.replace('error parsing regexp: ', ''), 100)})`;
  }
}

export function matchesPattern(text: string, pattern: string, budget: Budget): boolean {
  const compiled = compile(pattern, budget);
  // The time is linear in the text, but each character may visit every instruction.
  budget.spendChars(text.length * compiled.programSize());
  return compiled.test(text);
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
