import { z } from 'zod';
import { flowSchema } from '../flows/flow.ts';
import { time } from './common.ts';
import { ONE_BODY, oneBody, testPayloadFields } from './test-event.ts';

export const flowViewSchema = z
  .object({
    webhookId: z.string(),
    version: z
      .int()
      .describe('0 until a flow has been saved. Send it as `If-Match` to change only what you have seen.'),
    updatedAt: time.nullable(),
  })
  .and(flowSchema)
  .meta({ id: 'SavedFlow' });

export type FlowView = z.output<typeof flowViewSchema>;

export const flowTestSchema = z
  .strictObject({
    ...testPayloadFields,
    flow: z.unknown().optional().describe('A flow that is not saved, tried in place of the saved one.'),
    eventId: z.string().optional().describe('A stored event of this webhook, whose body and headers are used.'),
    from: z
      .strictObject({ runId: z.string(), step: z.int().min(1), nodeId: z.string() })
      .optional()
      .describe('Start at `nodeId`, with what that step of an earlier run put out.'),
  })
  .refine(oneBody, ONE_BODY)
  .refine(
    ({ eventId, from, example, payload, body }) =>
      [eventId, from, example ?? payload ?? body].filter((given) => given !== undefined).length <= 1,
    'give only one of eventId, from and a body of your own',
  );
