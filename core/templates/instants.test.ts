import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedText } from '../../test/support/junk.ts';
import { cases } from '../../test/support/properties.ts';
import { instantOf } from './instants.ts';

test('a damaged time is refused, or has a year of four digits', () => {
  const text = damagedText('2030-01-31T12:00:00.5+02:00', 'Thu, 31 Jan 2030 12:00 GMT', '1896091200', '1.8e12');
  const property = fc.property(text, (given) => {
    expect(new Date(instantOf(given) ?? 0).toISOString()).toMatch(/^\d{4}-/);
  });
  fc.assert(property, cases(2000));
});
