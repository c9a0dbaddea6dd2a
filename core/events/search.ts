import { type Bytes, toText } from '../bytes.ts';
import type { HeaderMap } from '../ingress/call.ts';
import { Payload } from '../payloads/payload.ts';
import { spellingsOf } from '../spellings.ts';

let last = { text: '', pattern: /(?!)/ };

/** Only literal alternatives, so it runs in linear time. One search asks for the same one many times. */
function patternFor(text: string): RegExp {
  if (last.text === text) return last.pattern;
  const literals = new Set([text, text.toLowerCase(), text.toUpperCase()].flatMap(spellingsOf));
  const escaped = [...literals].map((literal) => literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  last = { text, pattern: new RegExp(escaped.join('|'), 'i') };
  return last.pattern;
}

/** Nothing means that the body cannot be unpacked. */
export const searchableText = (bytes: Bytes, headers: HeaderMap): string | undefined =>
  new Payload(bytes, headers).text() ?? (headers['content-encoding'] ? undefined : toText(bytes));

/** Whatever its case. */
export const holdsText = (content: string, text: string) => patternFor(text).test(content);
