// Writes a sender's data into an owner's markup so that it stays text, wherever the owner put it.
import { toBytes } from '../bytes.ts';
import { type Passage, clip, fitText, fullest, plainText } from './passage.ts';

/** How one service's markup is kept from taking effect. */
export interface Dialect {
  /** For running text. */
  escape: (text: string) => string;
  /** For code and addresses, where an escape such as a backslash would show. */
  escapeVerbatim: (text: string) => string;
}

/** A zero-width space, which ends a mention or a tag without showing. */
export const BREAK = '\u200b';

/** Breaks every "@" but that of an email address, which people copy and which mentions nobody. */
export const breakMentions = (text: string) =>
  text.replace(/(?<![a-z\d])@|@(?![a-z\d][a-z\d-]*\.[a-z])/gi, `@${BREAK}`);

/** The owner's text stops in the middle of something that data could complete: a mention, tag, link, entity or escape. */
const UNFINISHED = /(?:@[\w.-]*|<[^\s<>|]*|\]\(?|&#?\w*|\\)$/;
/** The owner's text stops in an address, or where a link's address begins. */
const ADDRESS = /(?:(https?:\/\/[^\s<>|()`]*)|<|\]\()$/;
/** How far back those two look. */
const CONTEXT_CHARACTERS = 500;

const percentEncode = (text: string) =>
  text.replace(/[^\w.:/?#&=%+-]|(?<![a-zA-Z\d])_|_(?![a-zA-Z\d])/gu, (character) =>
    Array.from(toBytes(character), (byte) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`).join(''),
  );

function writeData(data: string, before: string, fence: string | undefined, dialect: Dialect): string {
  const opening = ADDRESS.exec(before);
  if (opening && /^https?:\/\//.test(opening[1] ?? data)) return dialect.escapeVerbatim(percentEncode(data));
  const guard = UNFINISHED.test(before) ? BREAK : '';
  if (fence === undefined) return guard + dialect.escape(data);
  // Nothing escapes a backtick inside code, so a look-alike stands in. Empty data would join the two fences.
  const code = data.replaceAll('`', '\u02cb') || BREAK;
  return guard + dialect.escapeVerbatim(fence.length < 3 ? code.replaceAll('\n', ' ') : code);
}

function write(passage: Passage, dialect: Dialect, dataLength: number): string {
  let written = '';
  let fence: string | undefined;
  for (const [index, { text, markup }] of passage.entries()) {
    if (!markup) {
      written += writeData(clip(text, dataLength), written.slice(-CONTEXT_CHARACTERS), fence, dialect);
      continue;
    }
    written += text;
    for (const [run] of text.matchAll(/(?<!\\)`+/g)) fence = fence === run ? undefined : (fence ?? run);
    const closes = (piece: Passage[number], at: number) => at > index && piece.markup && piece.text.includes(fence!);
    if (fence !== undefined && !passage.some(closes)) fence = undefined;
  }
  return written.trim();
}

/** Cuts the longest values first, so the owner's markup stays whole. Markup that is too long by itself becomes text. */
export function fitMarkup(passage: Passage, dialect: Dialect, limit: number): string {
  return (
    fullest(
      (length) => write(passage, dialect, length),
      (written) => written.length <= limit,
    ) ?? fitText(plainText(passage), dialect.escape, limit)
  );
}
