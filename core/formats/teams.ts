import type { Severity } from '../templates/scope.ts';
import { type Card, LINK_LABEL, composeCard } from './card.ts';
import type { Format } from './format.ts';
import { markdown } from './markdown.ts';
import { BREAK } from './markup.ts';
import { clip, fullest, plainText } from './passage.ts';

// Teams allows 28 KB after adding to the card, and a workflow reports a larger one only in its own run history.
const limits = { bytes: 20_000, title: 256, text: 4000, fieldName: 100, fieldValue: 1000, footer: 300 };

/** Cards have named styles in place of colours. */
const styles: Record<Severity, string> = { info: 'accent', warning: 'warning', critical: 'attention' };

/** The size at its worst: with every character that a JSON writer may escape written as `\uXXXX`. */
const escapedBytes = (json: string) => json.length + 5 * (json.match(/[^ -~]|[<>&'+]/g)?.length ?? 0);

function write(card: Card, severity: Severity, length: number): string {
  // A TextBlock or a FactSet would read Markdown. A TextRun reads only `{{DATE(…)}}`, and `<at>` marks a mention.
  const run = (text: string, limit: number, style = {}) => ({
    type: 'TextRun',
    text: markdown.escapeVerbatim(clip(text, Math.min(limit, length))).replace(/\{(?=\{)/g, `{${BREAK}`),
    ...style,
  });
  const paragraph = (...inlines: object[]) => ({ type: 'RichTextBlock', inlines });
  const title = paragraph(run(card.title, limits.title, { weight: 'Bolder', size: 'Medium' }));
  const content = {
    type: 'AdaptiveCard',
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    version: '1.4',
    msteams: { width: 'Full' },
    body: [
      { type: 'Container', style: styles[severity], bleed: true, items: [title] },
      ...(card.text ? [paragraph(run(plainText(card.text), limits.text))] : []),
      ...card.fields.map(({ name, value }) => ({
        ...paragraph(
          run(`${name}: `, limits.fieldName, { weight: 'Bolder' }),
          run(plainText(value), limits.fieldValue),
        ),
        spacing: 'Small',
      })),
      paragraph(run(card.footer, limits.footer, { isSubtle: true, size: 'Small' })),
    ],
    actions: card.url ? [{ type: 'Action.OpenUrl', title: LINK_LABEL, url: card.url }] : [],
  };
  return JSON.stringify({
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content }],
  });
}

export const teams: Format = {
  title: 'Microsoft Teams',
  chat: true,
  permanentStatuses: [400, 401, 403, 404, 413],
  render(input) {
    const card = composeCard(input);
    const writeAt = (length: number) => write(card, input.scope.meta.severity, length);
    return fullest(writeAt, (json) => escapedBytes(json) <= limits.bytes) ?? writeAt(1);
  },
};
