import { z } from 'zod';
import { filterSchema } from '../filters/index.ts';
import { templateProblem } from '../templates/index.ts';
import { destinationFields, shapeConflicts } from './destination.ts';

export const previewSchema = destinationFields
  .pick({ format: true, transform: true, transformContentType: true, message: true })
  .extend({
    template: z.string().optional().describe('Any template, in place of a format and a transform.'),
    landing: z
      .enum(['text', 'json', 'url', 'header', 'form', 'html', 'xml'])
      .default('text')
      .describe('Where `template` lands.'),
    filter: filterSchema.optional(),
  })
  .superRefine((input, context) => {
    const ofTemplate = input.template === undefined ? undefined : templateProblem(input.template, input.landing);
    for (const [path, message] of [['template', ofTemplate] as const, ...shapeConflicts(input)]) {
      if (message) context.addIssue({ code: 'custom', path: [path], message });
    }
  });

export const previewResultSchema = z.object({
  output: z.string().nullable().describe("Null after an error, or where the event's own bytes would be sent."),
  truncated: z.boolean(),
  error: z.string().nullable().describe('Why rendering failed for this event.'),
  filter: z.object({ pass: z.boolean(), reason: z.string().nullable() }).nullable(),
});

export type PreviewResult = z.output<typeof previewResultSchema>;
