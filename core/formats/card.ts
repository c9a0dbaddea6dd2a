import type { Severity } from '../templates/scope.ts';
import type { FormatInput } from './format.ts';
import { type Passage, fromData, fromTemplate, oneLine, plainText } from './passage.ts';
import { summarise } from './summary.ts';

/** A chat message before any service's escaping and limits. Only its text may be missing or its fields none. */
export interface Card {
  title: string;
  text: Passage | undefined;
  fields: { name: string; value: Passage }[];
  footer: string;
  colour: string;
  url: string | undefined;
}

export const LINK_LABEL = 'View event';

const colours: Record<Severity, string> = { info: '#2f81f7', warning: '#e3a008', critical: '#d92d20' };

export function composeCard({ scope, message, workspace, eventUrl }: FormatInput): Card {
  const { meta } = scope;
  const summary = summarise(scope);
  const line = (text: string | null | undefined) => oneLine(fromData(text ?? ''));
  const filled = (source: string) => fromTemplate(source, scope);

  const title =
    oneLine(filled(message.title ?? '')) ||
    line(summary.title) ||
    line(meta.type) ||
    line(`New event on ${meta.webhookName}`);
  const text = message.text === null ? fromData(summary.text) : filled(message.text);
  const fields =
    message.text === null && message.fields.length === 0
      ? summary.fields.map(({ name, value }) => ({ name: line(name), value: fromData(value) }))
      : message.fields.map(({ name, value }) => ({ name: oneLine(filled(name)), value: filled(value) }));

  return {
    title: meta.test ? `[Test] ${title}` : title,
    text: plainText(text) ? text : undefined,
    fields: fields.filter(({ value }) => plainText(value)).map(({ name, value }) => ({ name: name || '–', value })),
    // The severity is spelt out for those who cannot tell the colours apart.
    footer: [meta.severity, workspace.name, meta.webhookName, meta.category, meta.type]
      .map(line)
      .filter(Boolean)
      .join(' · '),
    colour: colours[meta.severity],
    url: eventUrl ?? undefined,
  };
}

/** Whether a field can share its row with another. */
export const isShort = (value: string) => value.length <= 40 && !value.includes('\n');
