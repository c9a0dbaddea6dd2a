import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedText } from '../../test/support/junk.ts';
import { cases } from '../../test/support/properties.ts';
import { instantOf } from './instants.ts';

test('a damaged time is refused, or is in the years 0 to 9999, give or take a time zone', () => {
  const text = damagedText('2030-01-31T12:00:00.5+02:00', 'Thu, 31 Jan 2030 12:00 GMT', '1896091200', '1.8e12');
  const property = fc.property(text, (given) => {
    expect(new Date(instantOf(given) ?? 0).toISOString()).toMatch(/^(\d{4}-|-000001-12-31|\+010000-01-0[12])/);
  });
  fc.assert(property, cases(2000));
});
