import { BREAK, type Dialect, breakMentions } from './markup.ts';

/** An address that stands alone shows where it leads, so it is left to become a link. */
const PLAIN_ADDRESS =
  /(?<!\S)(https?:\/\/[a-z\d][a-z\d.:-]*(?:[/?#](?:[a-z\d.:/?#&=%+-]|(?<=[a-z\d])_(?=[a-z\d]))*)?)(?!\S)/i;

const MARKS = new RegExp(
  [
    /[\\`*~|[\]<>#$]/,
    /(?<![a-z\d])_|_(?![a-z\d])/, // Inside a word, one underscore is no emphasis.
    /&(?=#|\w+;|\w*$)/, // An entity could spell "@".
    /:(?=\/\/|[a-z_+-][\w+-]{0,60}:)/, // Any other address, and emoji.
    /[-+=](?<=^[^\S\n]*.)|[.)](?<=^[^\S\n]*\d{1,9}.)(?!\d)/, // Lists, rules and underlined headings.
    /!$/, // Before the owner's link, it would make an image.
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'gim',
);

/** Mattermost finds mentions and Slack's `<address|label>` before it reads any Markdown, so no backslash stops them. */
const escapeVerbatim = (text: string) => breakMentions(text).replace(/<|\](?=[([:])/g, `$&${BREAK}`);

/** What Discord and Mattermost have in common. */
export const markdown: Dialect = {
  escapeVerbatim,
  escape: (text) =>
    text
      // Indentation makes a code block. No-break spaces keep the layout without that.
      .replace(/^[ \t]+/gm, (indent) => '\u00a0'.repeat(indent.length))
      .split(PLAIN_ADDRESS)
      .map((part, index) => (index % 2 ? part : escapeVerbatim(part.replace(MARKS, '\\$&'))))
      .join(''),
};
