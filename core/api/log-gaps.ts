// What an answer from the log could not cover.
import { z } from 'zod';
import { isoTime, pageOf, time } from './common.ts';

const logGapSchema = z
  .object({
    reason: z.enum(['rebuilding', 'log_full']),
    before: time.nullable().describe('For `log_full`: only events that arrived before this time can be missing.'),
    message: z.string(),
  })
  .meta({ id: 'LogGap' });

export type LogGap = z.output<typeof logGapSchema>;

export const incompleteField = {
  incomplete: z.array(logGapSchema).optional().describe('Present only if the log could not cover all that was asked.'),
};

export interface Incomplete {
  incomplete?: LogGap[];
}

export const logPageOf = <T extends z.ZodType>(item: T) => pageOf(item).extend(incompleteField);

export const incompleteBy = (gaps: LogGap[]): Incomplete => (gaps.length > 0 ? { incomplete: gaps } : {});

export const REBUILDING: LogGap = {
  reason: 'rebuilding',
  before: null,
  message: 'The log is being rebuilt. Until that ends, lists, search and counts may be incomplete, and bulk jobs wait.',
};

export const droppedBefore = (at: number): LogGap => ({
  reason: 'log_full',
  before: isoTime(at),
  message: `The log was full, so finished events from before ${isoTime(at)} may be left out. They can still be read by id.`,
});
