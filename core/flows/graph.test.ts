import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases } from '../../test/support/properties.ts';
import { flowSchema } from './flow.ts';
import { reachedFrom } from './graph.ts';

const ids = ['a', 'b', 'c', 'constructor'];
const nodes = ids.map((id) => ({ id, name: id, type: 'delay' }));
const end = fc.constantFrom('webhook', ...ids, ...ids, 'missing');
const edges = fc.array(fc.record({ from: end, to: end }), { maxLength: 6 });

test('edges drawn at random are refused, or join known nodes without a loop', () => {
  let saved = 0;
  const property = fc.property(edges, (drawn) => {
    if (!flowSchema.safeParse({ nodes, edges: drawn }).success) return;
    saved++;
    expect(
      drawn.filter(({ from, to }) => !ids.includes(to) || from === to || reachedFrom(drawn, to).has(from)),
    ).toEqual([]);
  });
  fc.assert(property, cases(1500));
  expect(saved).toBeGreaterThan(100);
});
