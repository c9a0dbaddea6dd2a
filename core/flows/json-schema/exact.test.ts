import { expect, test } from 'vitest';
import { parseJson } from '../../payloads/value.ts';
import { checkAgainst, listErrors } from './check.ts';
import { jsonSchemaSchema } from './schema.ts';

// All three are the same double.
const [BELOW, ID, ABOVE] = ['7615917337495251230', '7615917337495251231', '7615917337495251232'];

const errorsOf = (schema, json, fromText = false) =>
  listErrors(checkAgainst(jsonSchemaSchema.parse(schema), parseJson(json), fromText).errors);

test.each([
  [{ const: ID }, [ID, `"${ID}"`, `${ID}.0`], [BELOW, ABOVE, '1']],
  [{ type: 'string', const: ID }, [`"${ID}"`], [ID]],
  [{ const: { ids: [ID, 2] } }, [`{"ids":[${ID},2]}`], [`{"ids":[${ABOVE},2]}`]],
  [{ enum: [ID, 5, 'a', null] }, [ID, '5.0', '"a"', 'null'], [BELOW, '1', '2']],
  [{ minimum: ID }, [ID, ABOVE, '1e999999999'], [BELOW, '0', `-${ABOVE}`]],
  [{ exclusiveMaximum: ID }, [BELOW, '-1'], [ID]],
  [{ minimum: '9007199254740993' }, ['9007199254740994'], ['9007199254740992']],
  [{ maximum: 1 }, ['0.99999999999999999999'], ['1.00000000000000000001']],
  [{ exclusiveMinimum: 0 }, ['1e-999'], ['-1e-999', '-0']],
  [{ $schema: 'draft-04', minimum: ID, exclusiveMinimum: true }, [ABOVE], [ID]],
  [{ type: 'integer' }, [ID, '1e999'], [`${ID}.5`]],
  [{ multipleOf: 2 }, [BELOW, '1e999999999'], [ID]],
  [{ multipleOf: ID }, ['0', '15231834674990502462'], [ABOVE]],
  [{ items: { multipleOf: 0.01 } }, [`[${ID}.25,19.99,0,"a"]`], [`[${ID}.255]`, `[${ID},0.001]`]],
  [{ uniqueItems: true }, [`[${ID},${ABOVE}]`, `[{"id":${ID}},{"id":${ABOVE}}]`], [`[${ID},${ID}.0]`]],
])('%j is exact', (schema, fitting, others) => {
  expect([...fitting, ...others].filter((json) => errorsOf(schema, json) === '')).toEqual(fitting);
});

test('errors quote the real numbers, and a form is read with every digit', () => {
  const properties = { id: { type: 'integer', minimum: ID }, n: { multipleOf: 2, enum: ['7 up', 0.5] } };
  expect(errorsOf({ properties }, `{"id":"${BELOW}","n":33}`, true)).toBe(
    `id: ${BELOW} is less than ${ID}; n: does not match any of ["7 up",0.5]; n: 33 is not a multiple of 2`,
  );
});

test('other text is no bound', () => {
  for (const schema of [{ minimum: '5' }, { maximum: 'x' }, { multipleOf: `-${ID}` }])
    expect(jsonSchemaSchema.safeParse(schema).success).toBe(false);
});
