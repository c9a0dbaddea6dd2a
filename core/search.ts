import { type Bytes, toText } from './bytes.ts';
import type { HeaderMap } from './call.ts';
import { Payload } from './payloads/payload.ts';

/** `Müller & Co` as JSON, a form or XML may spell it. */
function spellings(text: string): string[] {
  const json = JSON.stringify(text).slice(1, -1);
  const ascii = json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const goJson = json.replace(/[&<>]/g, (unit) => `\\u00${unit.charCodeAt(0).toString(16)}`);
  const form = new URLSearchParams({ '': text }).toString().slice(1);
  const xml = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return [text, json, ascii, ascii.replaceAll('/', '\\/'), goJson, form, form.replaceAll('+', '%20'), xml];
}

let last = { text: '', pattern: /(?!)/ };

/** Only literal alternatives, so it runs in linear time. One search asks for the same one many times. */
function patternFor(text: string): RegExp {
  if (last.text === text) return last.pattern;
  const literals = new Set([text, text.toLowerCase(), text.toUpperCase()].flatMap(spellings));
  const escaped = [...literals].map((literal) => literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  last = { text, pattern: new RegExp(escaped.join('|'), 'i') };
  return last.pattern;
}

/** Nothing means that the body cannot be unpacked. */
export const searchableText = (bytes: Bytes, headers: HeaderMap): string | undefined =>
  new Payload(bytes, headers).text() ?? (headers['content-encoding'] ? undefined : toText(bytes));

/** Whatever its case. */
export const holdsText = (content: string, text: string) => patternFor(text).test(content);
