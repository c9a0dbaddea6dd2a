import { z } from 'zod';
import { workspaceField } from './common.ts';

const fields = z.record(z.string(), z.unknown());

export const planRequestSchema = z.strictObject({
  kind: z.enum(['webhook', 'destination', 'signingSecret']),
  id: z.string().optional().describe('What the settings would replace. Without it, they are checked as new.'),
  ...workspaceField,
  settings: fields.describe('All of them: an omitted field means its default, and a masked secret the stored one.'),
});

export const planSchema = z
  .object({
    changes: z
      .array(z.object({ path: z.string(), from: z.unknown(), to: z.unknown() }))
      .describe('Secrets are masked, so a changed one reads the same on both sides.'),
    base: fields.describe('Merge the settings over this for the body of a PATCH that leaves nothing else behind.'),
  })
  .meta({ id: 'Plan' });

export type PlanRequest = z.output<typeof planRequestSchema>;
export type Plan = z.output<typeof planSchema>;
export type FieldChange = Plan['changes'][number];
