import { z } from 'zod';
import { searchLimits } from '../limits.ts';
import { time } from './common.ts';
import { deliveryFilterSchema } from './delivery.ts';
import { eventFilterSchema, replaySchema } from './event.ts';
import { includables, leftOutSchema } from './left-out.ts';
import { incompleteField } from './log-gaps.ts';
import { resumeSchema, runFilterSchema } from './run.ts';

const ids = z
  .array(z.string().max(60))
  .min(1, 'must name at least one event')
  .max(searchLimits.bulkEventIds)
  .optional();

const include = z.array(z.enum(includables)).optional().describe('Also take these, which are left out by default.');

export const bulkRequestSchema = z
  .discriminatedUnion(
    'action',
    [
      z.strictObject({
        action: z.literal('replay'),
        filter: eventFilterSchema,
        eventIds: ids.describe('Only these among the matching events.'),
        include,
        ...replaySchema.shape,
      }),
      z.strictObject({
        action: z.literal('resume'),
        filter: runFilterSchema.omit({ status: true }).describe('It matches failed runs.'),
        eventIds: ids.describe('Only runs of these events.'),
        include,
        ...resumeSchema.shape,
      }),
      z.strictObject({
        action: z.enum(['redeliver', 'cancel']),
        filter: deliveryFilterSchema.describe('Without a status: failed ones to redeliver, pending ones to cancel.'),
        eventIds: ids.describe('Only deliveries of these events.'),
        include,
      }),
    ],
    { error: 'must be replay, redeliver, cancel or resume' },
  )
  // Empty text is most likely an unset variable, and must not be taken to mean "everything".
  .superRefine(({ filter }, context) => {
    for (const [field, value] of Object.entries(filter)) {
      if (value === '') context.addIssue({ code: 'custom', path: ['filter', field], message: 'must not be empty' });
    }
  })
  .meta({ id: 'BulkRequest' });

export type BulkRequest = z.output<typeof bulkRequestSchema>;

export const bulkCountSchema = z.object({
  count: z.int(),
  leftOut: leftOutSchema,
  to: time.describe("Events before this time were counted. Pass it as the filter's `to` to leave later ones out."),
  ...incompleteField,
});

export type BulkCount = z.output<typeof bulkCountSchema>;

export const bulkStatuses = ['running', 'done', 'stopped'] as const;

export const bulkJobSchema = z
  .object({
    id: z.string(),
    workspaceId: z.string(),
    action: z.enum(['replay', 'redeliver', 'cancel', 'resume']),
    status: z.enum(bulkStatuses),
    total: z.int().describe('How many matched at the start.'),
    applied: z.int().describe('For a replay: events that were queued for a destination or ran the flow.'),
    passedOver: z.int().describe('Matched, but nothing was done. `leftOut` says why.'),
    leftOut: leftOutSchema,
    createdAt: time,
    finishedAt: time.nullable(),
    ...incompleteField,
  })
  .meta({ id: 'BulkJob' });

export type BulkJobView = z.output<typeof bulkJobSchema>;
