import { messageLimits } from '../limits.ts';
import { render } from '../templates/index.ts';
import type { Scope } from '../templates/scope.ts';

/** Text that remembers who wrote what: the owner's `markup` may take effect, and the sender's data may not. */
export type Passage = { text: string; markup: boolean }[];

/** Control characters, and those that reverse the direction of the text around them. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

const printable = (text: string) =>
  text
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(UNPRINTABLE, '')
    .replace(/\p{Cs}/gu, '\ufffd');

/** At most `length` UTF-16 units, which no service counts as more, ending in "…" where something was cut. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, Math.max(length - 1, 0)).replace(/\p{Cs}$/u, '')}…`;
}

export const fromData = (text: string): Passage => [
  { text: printable(clip(text, messageLimits.valueCharacters)), markup: false },
];

/** Each inserted value is set aside and leaves its number behind, so a huge one is cut rather than refused. */
export function fromTemplate(source: string, scope: Scope): Passage {
  const values: Passage[] = [];
  const escape = (text: string) => `\0${values.push(fromData(text)) - 1}\0`;
  return render(source.replaceAll('\0', ''), scope, 'text', { escape })
    .split('\0')
    .flatMap((part, index) => (index % 2 ? values[Number(part)]! : [{ text: printable(part), markup: true }]));
}

export const plainText = (passage: Passage) =>
  passage
    .map((piece) => piece.text)
    .join('')
    .trim();

export const oneLine = (passage: Passage) => plainText(passage).replace(/\s+/g, ' ');

/**
 * The fullest result that fits, where `write` cuts each of its texts to `length` and then escapes it. Cutting first
 * means that no entity is ever split. Undefined if nothing fits.
 */
export function fullest(write: (length: number) => string, fits: (written: string) => boolean): string | undefined {
  let best: string | undefined;
  let [shortest, longest] = [1, messageLimits.valueCharacters];
  for (let length = longest; shortest <= longest; length = (shortest + longest) >> 1) {
    const written = write(length);
    if (fits(written)) [best, shortest] = [written, length + 1];
    else longest = length - 1;
  }
  return best;
}

/** Text that is within `limit` after escaping. */
export const fitText = (text: string, escape: (text: string) => string, limit: number) =>
  fullest(
    (length) => escape(clip(text, length)),
    (written) => written.length <= limit,
  ) ?? '…';
