import { composeCard, isShort } from './card.ts';
import type { Format } from './format.ts';
import { markdown } from './markdown.ts';
import { fitMarkup } from './markup.ts';
import { fitText } from './passage.ts';

// Together under the 16,383 characters of one post.
const limits = { title: 256, text: 4000, fieldName: 100, fieldValue: 1000, footer: 300 };

/** Titles and footers take no Markdown, so a backslash would show there. */
const label = (text: string, limit: number) => fitText(text, markdown.escapeVerbatim, limit);

export const mattermost: Format = {
  title: 'Mattermost',
  chat: true,
  permanentStatuses: [400, 401, 403, 404, 413],
  render(input) {
    const card = composeCard(input);
    const title = label(card.title, limits.title);
    return JSON.stringify({
      attachments: [
        {
          fallback: title,
          color: card.colour,
          title,
          title_link: card.url,
          text: card.text && fitMarkup(card.text, markdown, limits.text),
          fields: card.fields.map((field) => {
            const value = fitMarkup(field.value, markdown, limits.fieldValue);
            return { title: label(field.name, limits.fieldName), value, short: isShort(value) };
          }),
          footer: label(card.footer, limits.footer),
        },
      ],
    });
  },
};
