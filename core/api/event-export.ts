import { z } from 'zod';
import { eventSchema } from './event.ts';
import { logPageOf } from './log-gaps.ts';

export const eventExportSchema = logPageOf(
  eventSchema.extend({
    bodyBase64: z.string().nullable().describe('Null for a body that is in R2. Get it from `/events/{id}/body`.'),
  }),
).extend({
  goneEventIds: z.array(z.string()).describe('Events that expired or were erased before they could be read.'),
});

export type EventExport = z.output<typeof eventExportSchema>;
