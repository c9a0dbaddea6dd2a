import { base64, base64nopad, base64urlnopad, hex } from '@scure/base';
import { toBytes, toText } from '../../bytes.ts';
import { parseJson } from '../../payloads/value.ts';
import type { Budget } from '../budget.ts';
import { TemplateError } from '../errors.ts';
import { escapeMarkup, escapeUrl } from '../escapes.ts';
import { describe, type Found, jsonOf, textOf } from '../values.ts';
import { definePipe } from './pipe.ts';

/** Parsed data takes many times the memory of its text. */
const JSON_CHARS_PER_STEP = 4;

const encoding = (description: string, encode: (bytes: Uint8Array) => string) =>
  definePipe({
    description,
    parameters: [],
    apply(input, _, budget) {
      const bytes = toBytes(textOf(input, budget));
      budget.spendChars(2 * bytes.length);
      return encode(bytes);
    },
  });

const escaping = (description: string, escape: (text: string) => string) =>
  definePipe({
    description,
    parameters: [],
    apply: (input, _, budget) => budget.expand(textOf(input, budget), escape),
  });

const decoding = (description: string, kind: string, decode: (text: string, budget: Budget) => Found) =>
  definePipe({
    description,
    parameters: [],
    apply(input, _, budget) {
      try {
        return decode(textOf(input, budget), budget);
      } catch (error) {
        throw error instanceof TemplateError ? error : new TemplateError(`${describe(input)} is not ${kind}`);
      }
    },
  });

export const encodingPipes = {
  json: definePipe({
    description: 'The value as JSON text.',
    parameters: [],
    takesAbsent: true,
    apply: (input, _, budget) => jsonOf(input, budget),
  }),
  parse_json: decoding('The value that a JSON text holds.', 'JSON', (text, budget) => {
    budget.spendSteps(text.length / JSON_CHARS_PER_STEP);
    return parseJson(text);
  }),
  base64: encoding('Base64 of the text in UTF-8.', base64.encode),
  base64url: encoding('Base64 in the alphabet for URLs, without padding.', base64urlnopad.encode),
  base64_decode: decoding('The UTF-8 text that Base64 holds, in either alphabet.', 'Base64', (text) =>
    toText(
      base64nopad.decode(
        text
          .replace(/[\s=]+/g, '')
          .replaceAll('-', '+')
          .replaceAll('_', '/'),
      ),
    ),
  ),
  hex: encoding('Hexadecimal of the text in UTF-8.', hex.encode),
  url_encode: escaping('Percent-encodes everything but letters, digits and `-._~`.', escapeUrl),
  url_decode: decoding('Undoes percent-encoding, and reads `+` as a space.', 'percent-encoded text', (text) =>
    decodeURIComponent(text.replaceAll('+', ' ')),
  ),
  html_escape: escaping('Escapes for HTML or XML, such as markup inside a JSON string.', escapeMarkup),
};
