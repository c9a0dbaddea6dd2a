import { z } from 'zod';
import { textLimits } from '../limits.ts';
import { deliverySchema } from './delivery.ts';

export const testPayloadFields = {
  example: z.string().optional().describe('A name from `GET /examples`.'),
  payload: z.unknown().optional().describe('Any JSON value.'),
  body: z.string().optional().describe('The exact text to send.'),
  contentType: z
    .string()
    .trim()
    .max(textLimits.contentType)
    .regex(/^[ -~]+$/, 'is not a content type')
    .optional(),
  headers: z
    .record(
      z.string().regex(/^[\w-]+$/, 'is not a header name'),
      z.string().regex(/^[ -~]*$/, 'must be printable ASCII'),
    )
    .default({}),
};

export const oneBody = (input: { example?: unknown; payload?: unknown; body?: unknown }) =>
  [input.example, input.payload, input.body].filter((given) => given !== undefined).length <= 1;
export const ONE_BODY = 'give only one of example, payload and body';

export const destinationTestSchema = z.strictObject(testPayloadFields).refine(oneBody, ONE_BODY);
export type TestPayload = z.output<typeof destinationTestSchema>;

export const webhookTestSchema = z
  .strictObject({
    ...testPayloadFields,
    signed: z.boolean().default(true).describe("Sign it as the webhook's provider would."),
    relaySignature: z
      .boolean()
      .default(false)
      .describe("Let the provider's signature reach the destinations, which then cannot tell it from a real event."),
  })
  .refine(oneBody, ONE_BODY);

export const testResultSchema = z
  .object({
    response: z.object({ status: z.int(), contentType: z.string().nullable(), body: z.string(), durationMs: z.int() }),
    eventId: z.string().nullable(),
    note: z.string().nullable(),
    warnings: z.array(z.string()).describe('Why a real call or delivery may fail although this test passed.'),
    deliveries: z.array(deliverySchema).describe('As they stand after the first attempts.'),
  })
  .meta({ id: 'TestResult' });

export type TestResult = z.output<typeof testResultSchema>;
