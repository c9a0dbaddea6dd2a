import { z } from 'zod';
import { nodeLimits } from '../../limits.ts';
import { isObject } from '../../payloads/value.ts';
import { Budget } from '../../templates/budget.ts';
import { compileExpression } from '../../templates/compile.ts';
import { evaluate } from '../../templates/expression.ts';
import { describe, payForJson } from '../../templates/values.ts';
import { plainFailure } from '../outcome.ts';
import { arrivedAsText } from '../textual.ts';
import { defineNode, template } from './node.ts';

export const split = defineNode({
  label: 'Split',
  description: 'Sends on each item of a list as a record of its own.',
  settings: z.strictObject({
    path: template('expression').default('payload').describe('The list, such as `payload.items`.'),
  }),
  run({ path }, scope) {
    const budget = new Budget();
    const found = evaluate(compileExpression(path), { scope, budget });
    const isOneItem = isObject(found) || (typeof found === 'string' && found !== '' && arrivedAsText(scope));
    const items = isOneItem ? [found] : found;
    if (!Array.isArray(items))
      return { kind: 'fail', error: `${path} is ${describe(found)}, not a list`, summary: `${path} is not a list` };
    if (items.length === 0) return { kind: 'stop', reason: `${path} is an empty list` };
    if (items.length > nodeLimits.splitItems) {
      return plainFailure(`${path} has ${items.length} items, over the limit of ${nodeLimits.splitItems}`);
    }
    payForJson(items, budget);
    return { kind: 'next', record: items, split: true };
  },
});
