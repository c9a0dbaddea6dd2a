import { z } from 'zod';
import { rowLimits } from '../limits.ts';
import { actorSchema } from './audit.ts';
import { time } from './common.ts';
import { attemptSchema } from './delivery.ts';
import { keySchema, keysSchema, rowFilterSchema } from './view.ts';

export const unfinishedSendStatuses = ['queued', 'reading', 'sending'] as const;
export const sendStatuses = [
  ...unfinishedSendStatuses,
  'delivered',
  'failed',
  'nothing_to_send',
  'refused',
  'cancelled',
] as const;
export type SendStatus = (typeof sendStatuses)[number];

export const isUnfinished = (status: SendStatus) => unfinishedSendStatuses.some((each) => each === status);

export const testSendSchema = z.strictObject({ destinationId: z.string() });

export const newRowSendSchema = testSendSchema
  .extend({
    keys: keysSchema.optional().describe('The ticked rows, each by the `key` that the grid gives it.'),
    all: z.literal(true).optional().describe('Every row of the view that matches `filter`.'),
    filter: rowFilterSchema.optional(),
    except: keysSchema.optional().describe('Rows to leave out of `all`.'),
  })
  .refine(({ keys, all }) => (keys === undefined) !== (all === undefined), 'give either keys, or all: true')
  .refine(({ all, except }) => all ?? !except, { path: ['except'], error: 'goes only with all' })
  .meta({ id: 'NewRowSend' });

export type RowSelection = Omit<z.output<typeof newRowSendSchema>, 'destinationId'>;

export const rowSendSchema = z
  .object({
    id: z.string().describe('Also the `jobId` in the document, and `Postern-Delivery-Id`.'),
    viewId: z.string(),
    destinationId: z.string(),
    status: z.enum(sendStatuses),
    reason: z.string().nullable().describe('Why it will not arrive, or has not yet.'),
    cancelling: z.boolean().describe('It was cancelled during an attempt, which runs to its end and may still arrive.'),
    resendable: z.boolean().describe('It has ended with a document, or failed before it had one.'),
    test: z.boolean(),
    rowCount: z.int().nullable().describe('Null until the rows have been read.'),
    sizeBytes: z.int().nullable(),
    missingCount: z.int().describe('Ticked rows that have since been deleted, or no longer match.'),
    missingKeys: z.array(keySchema).describe(`The first ${rowLimits.missingKeysListed} of those.`),
    statusCode: z.int().nullable().describe('Of the last attempt. Null if there was no request, or no answer.'),
    responseBody: z.string().nullable(),
    attempts: z.array(attemptSchema),
    nextAttemptAt: time.nullable(),
    eventId: z.string().nullable().describe('Its body is the document.'),
    deliveryId: z.string().nullable(),
    createdBy: actorSchema,
    createdAt: time,
    finishedAt: time.nullable(),
  })
  .meta({ id: 'RowSend' });

export type RowSend = z.output<typeof rowSendSchema>;
