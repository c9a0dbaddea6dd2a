import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedValue, unlessRefused } from '../../../test/support/junk.ts';
import { cases } from '../../../test/support/properties.ts';
import { TemplateError } from '../../templates/errors.ts';
import { checkAgainst } from './check.ts';
import { jsonSchemaSchema } from './schema.ts';

const SCHEMA = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  $id: 'https://example.com/order',
  type: 'object',
  required: ['id'],
  properties: {
    id: { type: 'string', pattern: '^[A-Z]+-\\d+$', format: 'email', enum: ['A-1'] },
    total: { type: ['number', 'null'], multipleOf: 0.01, const: 1 },
    lines: { type: 'array', items: { $ref: '#/$defs/line' }, uniqueItems: true },
  },
  patternProperties: { '^x-': { not: { type: 'integer' } } },
  dependentRequired: { total: ['lines'] },
  unevaluatedProperties: false,
  $defs: { line: { anyOf: [{ $ref: '#' }, { type: 'boolean' }] } },
};
const RECORD = { id: 'A-1', total: '1', lines: [{ id: 'B-2' }, true], 'x-note': 'a' };

const key = fc.constantFrom(...Object.keys(RECORD), '%', '~/', '\ud800', 'constructor', '__proto__');
const record = fc.oneof(damagedValue(RECORD), fc.dictionary(key, fc.jsonValue({ maxDepth: 1 })));

test('a damaged schema is refused on save, or judges any record', () => {
  let judged = 0;
  const property = fc.property(damagedValue(SCHEMA), record, fc.boolean(), (given, value, fromText) => {
    const schema = jsonSchemaSchema.safeParse(given).data;
    const verdict = schema && unlessRefused(TemplateError, () => checkAgainst(schema, value, fromText));
    if (verdict) judged++;
  });
  fc.assert(property, cases(1500));
  expect(judged).toBeGreaterThan(200);
});
