import { evaluateFilter, flowFilterSchema } from '../../filters/index.ts';
import { defineNode } from './node.ts';

export const filter = defineNode({
  label: 'Filter',
  description: 'Lets a record go on only if it passes.',
  settings: flowFilterSchema,
  run(settings, scope) {
    const verdict = evaluateFilter(settings, scope);
    return verdict.pass ? { kind: 'next' } : { kind: 'stop', reason: verdict.reason };
  },
});
