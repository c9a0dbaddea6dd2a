import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedText } from '../test/support/junk.ts';
import { cases } from '../test/support/properties.ts';
import { callIdOf, deliveryIdOf, eventIdOf, parseLedgerId, runIdOf } from './ids.ts';

const ledger = '0123456789abcdef';
const writers = {
  evt: (ref) => eventIdOf(ref.ledger, ref.seq),
  call: (ref) => callIdOf(ref.ledger, ref.seq),
  dlv: (ref) => deliveryIdOf(ref.ledger, ref),
  run: (ref) => runIdOf(ref.ledger, ref),
};

test.each(Object.entries(writers))('an id with %s reads back as what it was made of', (kind, write) => {
  const property = fc.property(fc.maxSafeNat(), fc.nat(), (seq, n) => {
    const ref = { ledger, seq, n: kind === 'dlv' || kind === 'run' ? n : 0 };
    expect(parseLedgerId(kind, write(ref))).toEqual(ref);
  });
  fc.assert(property, cases(300));
});

test.each(Object.entries(writers))(
  'a damaged id with %s is refused, or is the one spelling of another',
  (kind, write) => {
    const property = fc.property(damagedText(write({ ledger, seq: 1.8e15, n: 1 })), (id) => {
      const ref = parseLedgerId(kind, id);
      expect(ref ? write(ref) : id).toBe(id);
    });
    fc.assert(property, cases(1000));
  },
);
