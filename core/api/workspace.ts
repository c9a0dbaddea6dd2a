import { z } from 'zod';
import { accountLimits, settingsLimits } from '../limits.ts';
import { name, time } from './common.ts';

const days = z.int().min(1).max(settingsLimits.retentionDays);

export const workspaceSchema = z.strictObject({
  name,
  retention: z
    .strictObject({
      eventDays: days.default(30).describe('Events and calls with their bodies, counted from the outcome.'),
      deliveryDays: days.default(90).describe('The delivery log with its formatted payloads.'),
    })
    .refine(({ eventDays, deliveryDays }) => deliveryDays >= eventDays, {
      path: ['deliveryDays'],
      error: "must not be below eventDays, since an event's status comes from its deliveries",
    })
    .prefault({}),
  alertWebhookId: z.string().nullable().default(null).describe('The webhook on which alerts become events.'),
});

export type Workspace = z.output<typeof workspaceSchema>;
export type Retention = Workspace['retention'];

export const workspaceViewSchema = z
  .object({
    id: z.string(),
    organizationId: z.string(),
    isDefault: z.boolean(),
    ...workspaceSchema.shape,
    createdAt: time,
  })
  .meta({ id: 'Workspace' });

export type WorkspaceView = z.output<typeof workspaceViewSchema>;

/** The workspaces that a member or a key is limited to. */
export const workspaceIdsInput = z
  .array(z.string().max(60))
  .min(1, 'must name a workspace, or be null for all of them')
  .max(accountLimits.listedWorkspaces)
  .overwrite((ids) => [...new Set(ids)])
  .nullable();

export const workspaceIdsView = z.array(z.string()).nullable().describe('Null means every workspace.');
