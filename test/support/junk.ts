// Input for property tests that is nearly right, since pure noise never gets past a parser's first check.
import fc from 'fast-check';

const AWKWARD = [
  ...`0 -1 1e999 99999999999999999999 . , : ; / \\ % %00 %ff @ # ? & = * - + _ " ' [ ] { } ( ) $ __proto__ constructor`.split(
    ' ',
  ),
  ...' |\t|\r\n|\0|\uFEFF|\ud800|İ|😀|'.split('|'),
];

const noise = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...AWKWARD) },
  { weight: 4, arbitrary: fc.nat(99).map(String) },
  fc.string({ unit: 'binary', maxLength: 4 }),
  fc.constantFrom(...AWKWARD).map((piece) => piece.repeat(500)),
);

const edits = fc.array(fc.tuple(fc.nat(), fc.nat(4), noise), { maxLength: 3 });

/** One of the samples, with up to three places cut out or written over. */
export const damagedText = (...samples: string[]) =>
  fc.tuple(fc.constantFrom(...samples), edits).map(([sample, all]) =>
    all.reduce((text, [place, cut, added]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + added + text.slice(at + cut);
    }, sample),
  );

const anyValue = fc.oneof(noise, fc.jsonValue({ maxDepth: 2 }));

/** The JSON value with one part, at any depth, damaged or replaced. */
export function damagedValue(value: unknown): fc.Arbitrary<unknown> {
  if (typeof value === 'string') return fc.oneof(damagedText(value), damagedText(value), anyValue);
  const members = Object.entries(typeof value === 'object' && value !== null ? value : {});
  const withOne = members.map(([key, member]) =>
    damagedValue(member).map((damaged) => Object.assign(structuredClone(value as object), { [key]: damaged })),
  );
  return fc.oneof(...withOne, ...withOne, anyValue);
}

/** What `parse` gives, or undefined if it refuses in the way that it should. Any other error is a crash. */
export function unlessRefused<T>(Refusal: new (...args: never[]) => Error, parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
