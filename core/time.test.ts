import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases } from '../test/support/properties.ts';
import { isoTime } from './time.ts';

test('a time is written as toISOString writes it, whatever was written before', () => {
  const offsets = fc.array(fc.integer({ min: -1500, max: 1500 }));
  const property = fc.property(fc.integer({ min: -8e15, max: 8e15 }), offsets, (start, steps) => {
    const times = steps.map((step) => start + step);
    expect(times.map(isoTime)).toEqual(times.map((time) => new Date(time).toISOString()));
  });
  fc.assert(property, cases(300));
});
