import { toBytes } from '../bytes.ts';
import { Payload } from '../payloads/payload.ts';
import { composeCard, isShort } from './card.ts';
import type { Format } from './format.ts';
import { markdown } from './markdown.ts';
import { fitMarkup } from './markup.ts';
import { fitText } from './passage.ts';

const limits = {
  embed: 6000,
  title: 256,
  text: 4096,
  fieldName: 100,
  fieldValue: 1024,
  fieldValues: 3000,
  footer: 300,
};

export const discord: Format = {
  title: 'Discord',
  chat: true,
  permanentStatuses: [400, 401, 403, 404, 413],

  render(input) {
    const card = composeCard(input);
    const title = fitText(card.title, markdown.escape, limits.title);
    const footer = fitText(card.footer, markdown.escapeVerbatim, limits.footer);
    const valueLimit = Math.min(limits.fieldValue, limits.fieldValues / card.fields.length);
    const fields = card.fields.map((field) => {
      const value = fitMarkup(field.value, markdown, valueLimit);
      return { name: fitText(field.name, markdown.escape, limits.fieldName), value, inline: isShort(value) };
    });
    const used = [title, footer, ...fields.flatMap(({ name, value }) => [name, value])].join('').length;
    return JSON.stringify({
      allowed_mentions: { parse: [] },
      embeds: [
        {
          title,
          url: card.url,
          description: card.text && fitMarkup(card.text, markdown, Math.min(limits.text, limits.embed - used)),
          color: Number.parseInt(card.colour.slice(1), 16),
          fields,
          footer: { text: footer },
          timestamp: input.scope.meta.receivedAt,
        },
      ],
    });
  },

  /** Without `wait`, Discord answers 204 even when it drops the message. */
  requestUrl(url) {
    const address = new URL(url);
    address.searchParams.set('wait', 'true');
    return address.href;
  },

  retryAfterSeconds(replyBody) {
    const seconds = Number(new Payload(toBytes(replyBody), {}).textAt('retry_after'));
    return Number.isFinite(seconds) && seconds > 0 ? seconds : undefined;
  },
};
