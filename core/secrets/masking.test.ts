import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedText } from '../../test/support/junk.ts';
import { cases } from '../../test/support/properties.ts';
import { MASK } from './mask.ts';
import { maskEchoes, maskQuery } from './masking.ts';
import { shownUrl } from './url-secrets.ts';

const SECRET = 'never-to-be-seen';

test('a key is masked whatever else the query holds', () => {
  const property = fc.property(damagedText('a=1&b=%20&c'), (others) => {
    const query = `${others}&token=${SECRET}&${others}`;
    expect(maskQuery(query, {}) + shownUrl(`https://example.com/?${query}`, false)).not.toContain(SECRET);
  });
  fc.assert(property, cases(1000));
});

test('an echo is masked as text, in JSON and percent-encoded, whatever the secret holds', () => {
  const property = fc.property(fc.string({ unit: 'grapheme-ascii' }), (rest) => {
    const secret = `key${rest}`;
    const echoes = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)];
    expect(echoes.map((echo) => maskEchoes(echo, [secret]))).toEqual([MASK, MASK, MASK]);
  });
  fc.assert(property, cases(1000));
});

test.each([
  ['Python', String.raw`cl\u00e9+/&\"key`],
  ['PHP', String.raw`cl\u00e9+\/&\"key`],
  ['Go', String.raw`clé+/\u0026\"key`],
  ['.NET', String.raw`cl\u00E9\u002B/\u0026\u0022key`],
])('an echo is masked in the JSON of %s', (_, echo) => {
  expect(JSON.parse(`"${echo}"`)).toBe('clé+/&"key');
  expect(maskEchoes(`{"got":"${echo}"}`, ['clé+/&"key'])).toBe(`{"got":"${MASK}"}`);
});
