import type { KnownBlock, MrkdwnElement, PlainTextElement } from '@slack/types';
import { LINK_LABEL, composeCard } from './card.ts';
import type { Format } from './format.ts';
import { type Dialect, breakMentions, fitMarkup } from './markup.ts';
import { type Passage, fitText, plainText } from './passage.ts';

// Slack allows 2,000 for a field, but ten of those would make the message too long.
const limits = { title: 150, text: 3000, fieldName: 100, fieldValue: 700, footer: 300 };

const entities = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const escapeVerbatim = (text: string) => entities(breakMentions(text));

const mrkdwn: Dialect = {
  escapeVerbatim,
  // mrkdwn has no escape for its marks, but they count only at the edge of a word, and a soft hyphen is not one.
  escape: (text) => escapeVerbatim(text).replace(/[*~`]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\u00ad$&\u00ad'),
};

const plain = (text: string): PlainTextElement => ({ type: 'plain_text', text, emoji: false });
/** Without `verbatim`, Slack turns a bare "@here" into a mention. */
const marked = (text: string): MrkdwnElement => ({ type: 'mrkdwn', text, verbatim: true });

/** `plain_text` shows data exactly, so it is used unless the owner wrote markup or emoji. */
function textObject(passage: Passage, limit: number) {
  const hasMarkup = passage.some(({ text, markup }) => markup && /[*_~`<>]|:[\w+-]+:/.test(text));
  return hasMarkup
    ? marked(fitMarkup(passage, mrkdwn, limit))
    : plain(fitText(plainText(passage), escapeVerbatim, limit));
}

export const slack: Format = {
  title: 'Slack',
  chat: true,
  permanentStatuses: [400, 403, 404, 410],
  render(input) {
    const card = composeCard(input);
    const title = fitText(card.title, escapeVerbatim, limits.title);
    const fields = card.fields.map(({ name, value }) =>
      marked(`*${fitText(name, mrkdwn.escape, limits.fieldName)}*\n${fitMarkup(value, mrkdwn, limits.fieldValue)}`),
    );
    const link = card.url ? [marked(`<${entities(card.url)}|${LINK_LABEL}>`)] : [];

    const blocks: KnownBlock[] = [];
    if (card.text) blocks.push({ type: 'section', text: textObject(card.text, limits.text) });
    if (fields.length > 0) blocks.push({ type: 'section', fields });
    blocks.push({ type: 'context', elements: [plain(fitText(card.footer, escapeVerbatim, limits.footer)), ...link] });

    return JSON.stringify({
      // Shown only in notifications.
      text: title,
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
      blocks: [{ type: 'header', text: plain(title) }],
      // Only an attachment has a coloured edge.
      attachments: [{ color: card.colour, blocks }],
    });
  },
};
