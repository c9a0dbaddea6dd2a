import { z } from 'zod';
import { nodeLimits } from '../../limits.ts';
import { SECOND_MS } from '../../units.ts';
import { defineNode } from './node.ts';

export const delay = defineNode({
  label: 'Delay',
  description: 'Holds a record for a while.',
  settings: z.strictObject({
    seconds: z.number().min(1).max(nodeLimits.delaySeconds).default(60).describe('How long.'),
  }),
  run: ({ seconds }) => ({ kind: 'next', delayMs: Math.ceil(seconds * SECOND_MS) }),
});
