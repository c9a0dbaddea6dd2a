import { parse } from 'lossless-json';
import { templateLimits } from '../../limits.ts';
import { SourceError, TemplateError } from '../errors.ts';
import { escapeJson } from '../escapes.ts';
import { encodingPipes } from '../pipes/encodings.ts';
import { fill, holds, mask, type Placeholder, type Span } from '../placeholders.ts';
import { body } from '../roots.ts';
import { describe, jsonOf, textOf } from '../values.ts';
import { escapedSlot, type LayOut, type Slot } from './layout.ts';

/** Some editors put one at the start of a file. JSON does not allow it. */
const BYTE_ORDER_MARK = /^\uFEFF/;

const inString = escapedSlot(escapeJson);
const asKey: Slot = { write: (value, context) => `"${inString.write(value, context)}"` };
const asValue: Slot = {
  write: (value, context) => (typeof value === 'string' ? asKey.write(value, context) : jsonOf(value, context.budget)),
  impliedPipe: encodingPipes.json,
};

/** The text of a JSON body is a JSON value already. Any other body is a string. */
const asBody: Slot = {
  write(value, context) {
    const parsed = context.scope.payload.parse();
    return parsed.ok && parsed.kind === 'json' ? textOf(value, context.budget) : asValue.write(value, context);
  },
};

export const layOutJson: LayOut = (source, placeholders) => {
  const masked = mask(source, placeholders);
  const { strings, keysByObject } = scan(masked);
  const keys = keysByObject.flat();

  const slots = placeholders.map((placeholder) => {
    if (strings.some((string) => holds(string, placeholder))) return inString;
    if (keys.some((key) => holds(key, placeholder))) return asKey;
    return isWholeBody(placeholder) ? asBody : asValue;
  });

  const standIns = placeholders.map(({ start, end }, index) =>
    slots[index] === inString ? '_'.repeat(end - start) : (slots[index] === asKey ? '""' : 'null').padEnd(end - start),
  );
  if (source.trim() !== '') checkJson(fill(source, placeholders, standIns).replace(BYTE_ORDER_MARK, ' '));

  const hasData = (key: Span) => placeholders.some((placeholder) => holds(key, placeholder));
  const namedByData = keysByObject.filter((object) => object.some(hasData));
  return {
    slots,
    finish(output, inserts) {
      for (const object of namedByData) refuseRepeats(object, output, placeholders, inserts);
      return output.replace(BYTE_ORDER_MARK, '');
    },
  };
};

const isWholeBody = ({ expression: { operand, calls } }: Placeholder) =>
  operand.kind === 'root' && operand.root === body && operand.path.length === 0 && calls.length === 0;

/** Finds the strings, and each object's keys, in JSON that has underscores for placeholders. */
function scan(masked: string) {
  const strings: Span[] = [];
  const keysByObject: Span[][] = [];
  const open: Span[][] = [];
  for (const match of masked.matchAll(/("(?:[^"\\]|\\.)*"?|_+)(\s*:)?|[{}[\]]/gs)) {
    const [token, text, colon] = match;
    if (open.length > templateLimits.valueNestingLevels) {
      throw new SourceError(`this JSON nests deeper than ${templateLimits.valueNestingLevels} levels`, match.index);
    }
    if (token === '{' || token === '[') open.push([]);
    else if (text === undefined) keysByObject.push(open.pop() ?? []);
    else {
      const span = { start: match.index, end: match.index + text.length };
      if (text.startsWith('"')) strings.push(span);
      if (colon) open.at(-1)?.push(span);
    }
  }
  return { strings, keysByObject };
}

// This parser, unlike the runtime's, always says where it stopped.
function checkJson(json: string): void {
  try {
    parse(json, null, { onDuplicateKey: () => undefined });
  } catch (error) {
    const { message } = error as SyntaxError;
    // What it found there may be a stand-in, which the user never wrote.
    const what = message.replace(/(?:(?<=character) '| but got | at position ).*/s, '');
    throw new SourceError(`this would not be valid JSON (${what})`, Number(/\d*$/.exec(message)![0]));
  }
}

/** The last of two equal keys wins, so data that repeats a key could overwrite a field of the template's own. */
function refuseRepeats(keys: Span[], output: string, placeholders: Placeholder[], inserts: string[]): void {
  const inOutput = (offset: number) =>
    placeholders.reduce(
      (at, { start, end }, i) => (end <= offset ? at + inserts[i]!.length - (end - start) : at),
      offset,
    );

  const names = new Set<string>();
  for (const { start, end } of keys) {
    const name: string = JSON.parse(output.slice(inOutput(start), inOutput(end)));
    if (names.has(name)) throw new TemplateError(`The data would give an object the key ${describe(name)} twice`);
    names.add(name);
  }
}
