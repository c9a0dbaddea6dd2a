import { z } from 'zod';
import { messageLimits } from '../limits.ts';
import type { Home } from '../templates/index.ts';
import { templateSchema } from '../templates/schema.ts';

export function messageSchemaIn(home: Home) {
  const template = templateSchema('text', home);

  const fieldSchema = z.strictObject({
    name: template.regex(/\S/, 'A field needs a name').describe("Template for the field's label."),
    value: template.describe("Template for the field's value. A field whose value comes out empty is left out."),
  });

  return z
    .strictObject({
      title: template
        .nullable()
        .default(null)
        .describe("Template for the title. Null: the payload's, or its event type."),
      text: template.nullable().default(null).describe("Template for the text. Null: the payload's own message."),
      fields: z
        .array(fieldSchema)
        .max(messageLimits.fields, `A message has at most ${messageLimits.fields} fields`)
        .default([])
        .describe('Labelled values under the text. With no fields and no text, some are picked from the payload.'),
    })
    .describe('What a chat destination posts.');
}

export const messageSchema = messageSchemaIn('settings');

export type Message = z.output<typeof messageSchema>;
