import { templateLimits } from '../limits.ts';
import { SourceError } from './errors.ts';
import type { Expression } from './expression.ts';
import { parseExpression } from './parse-expression.ts';
import { Reader } from './reader.ts';

/** In a run of braces the last two open the placeholder, so the first of `{{{payload.key}}: 1}` is JSON's own. */
const OPENING = /\{\{(?!\{)|\$\{(?=\s*webhook::)/gi;

export interface Span {
  start: number;
  end: number;
}

export const holds = (outer: Span, inner: Span) => outer.start <= inner.start && inner.end <= outer.end;

export interface Placeholder extends Span {
  expression: Expression;
}

export const hasPlaceholders = (source: string) => source.search(OPENING) >= 0;

export function findPlaceholders(source: string): Placeholder[] {
  const { sourceChars } = templateLimits;
  if (source.length > sourceChars) {
    throw new SourceError(`a template can have at most ${sourceChars.toLocaleString('en')} characters`, sourceChars);
  }

  const placeholders: Placeholder[] = [];
  for (const { 0: opening, index: start } of source.matchAll(OPENING)) {
    if (start < (placeholders.at(-1)?.end ?? 0)) continue;
    const closing = opening === '{{' ? '}}' : '}';
    if (!source.includes(closing, start)) {
      throw new SourceError(`"${opening}" is never closed. To write it as text, use {{'${opening}'}}`, start);
    }
    const reader = new Reader(source, start + opening.length);
    const expression = parseExpression(reader);
    reader.expect(closing);
    placeholders.push({ start, end: reader.offset, expression });
  }
  return placeholders;
}

/** The source with something else in the place of each placeholder. */
export function fill(source: string, placeholders: Placeholder[], inserts: string[]): string {
  let filled = '';
  let offset = 0;
  for (const [index, { start, end }] of placeholders.entries()) {
    filled += source.slice(offset, start) + inserts[index];
    offset = end;
  }
  return filled + source.slice(offset);
}

/** The source with underscores over its placeholders, so that what surrounds them can be read at the same offsets. */
export const mask = (source: string, placeholders: Placeholder[]) =>
  fill(
    source,
    placeholders,
    placeholders.map(({ start, end }) => '_'.repeat(end - start)),
  );
