import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedText } from '../../test/support/junk.ts';
import { cases } from '../../test/support/properties.ts';
import { holdsText } from './search.ts';

test('any text is found as it is, in JSON and in a form', () => {
  const text = damagedText('Zoë & co (1+1)').map((given) => given.slice(0, 200));
  const property = fc.property(text, (sought) => {
    const bodies = [sought, JSON.stringify({ a: sought }), String(new URLSearchParams({ a: sought }))];
    expect(bodies.map((body) => holdsText(body, sought))).toEqual([true, true, true]);
  });
  fc.assert(property, cases(500));
});
