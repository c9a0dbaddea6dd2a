// A webhook as it is set up, without the state that its ledger holds.
import { z } from 'zod';
import { destinationStateSchema, destinationViewSchema } from './destination.ts';
import { flowViewSchema } from './flow.ts';
import { newLinkSchema } from './link.ts';
import { webhookSchema, webhookViewSchema } from './webhook.ts';

const maskOf = <Shape extends object>(shape: Shape) =>
  Object.fromEntries(Object.keys(shape).map((key) => [key, true])) as { [Key in keyof Shape]: true };

const identity = { id: true, revision: true } as const;

const destinationSettingsSchema = destinationViewSchema
  .omit(maskOf(destinationStateSchema.omit({ paused: true }).shape))
  .omit({ webhookId: true, signingSecret: true, previousSecretExpiresAt: true, createdAt: true, updatedAt: true });

export const webhookSettingsSchema = webhookViewSchema
  .pick({ ...identity, ...maskOf(webhookSchema.shape) })
  .extend({
    destinations: z.array(destinationSettingsSchema),
    flow: flowViewSchema.nullable(),
    links: z.array(newLinkSchema.omit({ sourceId: true }).extend({ id: z.string() })).describe('The outgoing ones.'),
  })
  .meta({ id: 'WebhookSettings' });

export type WebhookSettings = z.output<typeof webhookSettingsSchema>;
