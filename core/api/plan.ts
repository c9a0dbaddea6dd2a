import { z } from 'zod';
import { settingsLimits } from '../limits.ts';
import { workspaceField } from './common.ts';

const fields = z.record(z.string(), z.unknown());

/** In a flow or a link that is only checked, this stands for the id of a webhook that is yet to be created. */
export const COMING_WEBHOOK = 'wh_coming';

const expectations = z.strictObject({
  responseMode: z.string().optional().describe("The webhook's, by then."),
  credentials: z.record(z.string(), z.string()).default({}).describe('The type of each that will exist, by name.'),
});

export const planRequestSchema = z.strictObject({
  kind: z.enum(['webhook', 'destination', 'signingSecret', 'credential', 'flow', 'link']),
  id: z
    .string()
    .optional()
    .describe('What the settings would replace; for a flow, its webhook. Without it, they are checked as new.'),
  ...workspaceField,
  settings: fields.describe('All of them: an omitted field means its default, and a masked secret the stored one.'),
  expecting: expectations
    .optional()
    .describe(`For a flow: what is written before it. A webhook that is yet to be created is \`${COMING_WEBHOOK}\`.`),
});

export const planSchema = z
  .object({
    changes: z
      .array(z.object({ path: z.string(), from: z.unknown(), to: z.unknown() }))
      .describe('Secrets are masked, so a changed one reads the same on both sides.'),
    base: fields.describe('Merge the settings over this for the body of a PATCH that leaves nothing else behind.'),
  })
  .meta({ id: 'Plan' });

export const planBatchRequestSchema = z.strictObject({
  ...workspaceField,
  plans: z
    .array(planRequestSchema.omit({ workspaceId: true }))
    .min(1)
    .max(settingsLimits.plansPerBatch),
});

const problems = z.array(z.object({ path: z.string(), message: z.string() }));

export const planBatchSchema = z.object({
  data: z
    .array(z.union([planSchema, z.object({ problems })]))
    .describe('In the order of `plans`. Invalid settings get `problems` in place of a plan.'),
});

export type PlanBatch = z.output<typeof planBatchSchema>;
export type PlanRequest = z.output<typeof planRequestSchema>;
export type Plan = z.output<typeof planSchema>;
export type FieldChange = Plan['changes'][number];
