import { z } from 'zod';
import { name } from '../../api/common.ts';
import { evaluateFilter, flowFilterSchema } from '../../filters/index.ts';
import { nodeLimits } from '../../limits.ts';
import { defineNode, refuse, repeatsIn } from './node.ts';

const OTHERWISE = 'otherwise';

const way = z.strictObject({
  port: name.refine((port) => port !== OTHERWISE && port !== 'error', 'is taken').describe("The branch's name."),
  filter: flowFilterSchema,
});

export const branch = defineNode({
  label: 'Branch',
  description: 'Sends a record down the first branch whose filter it passes, or else down `otherwise`.',
  settings: z.strictObject({
    branches: z
      .array(way)
      .min(1, 'needs at least one branch')
      .max(nodeLimits.branches)
      .superRefine((ways, context) => {
        for (const index of repeatsIn(ways.map(({ port }) => port))) refuse(context, [index, 'port'], 'is used twice');
      })
      .describe('Each with a `port` and a `filter`, tried in order.'),
  }),
  ports: ({ branches }) => [...branches.map(({ port }) => port), OTHERWISE],
  run: ({ branches }, scope) => ({
    kind: 'next',
    port: branches.find(({ filter }) => evaluateFilter(filter, scope).pass)?.port ?? OTHERWISE,
  }),
});
