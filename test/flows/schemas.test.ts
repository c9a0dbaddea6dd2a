// JSON Schemas that would check nothing, or could not be checked.
import { expect, test } from 'vitest';
import { usePostern } from '../support/index.ts';
import { inLine, node, withFlow } from './build.ts';

const postern = usePostern();
const checking = (schema: object) => inLine(node('Check', 'validator', { schema }));

async function problemsWith(schema: object) {
  const { id } = await withFlow(postern, null);
  return (await postern.api('POST', `/webhooks/${id}/flow`, checking(schema))).body.error?.message;
}

test.each([
  [{ email: 'string' }, 'schema: checks nothing, since "email" is not a JSON Schema keyword'],
  [{ title: 'Order', requird: ['id'] }, 'checks nothing, since "requird"'],
  [{ properties: { id: { typ: 'string' } } }, 'schema.properties.id: checks nothing, since "typ"'],
  [{ $ref: '#' }, 'refers to itself without end'],
  [{ $ref: '#/$defs/a', $defs: { a: { anyOf: [{ type: 'null' }, { not: { $ref: '#' } }] } } }, 'refers to itself'],
])('%j is refused on save', async (schema, problem) => {
  expect(await problemsWith(schema)).toContain(problem);
});

test.each([
  {},
  { const: 1 },
  { type: 'object', vendor: 1, properties: { a: { description: 'Any', tsType: 'any' }, b: { 'x-note': 1 }, c: true } },
  { properties: { child: { $ref: '#' } }, allOf: [{ $ref: '#/$defs/a' }, { $ref: '#/$defs/a' }], $defs: { a: {} } },
])('%j is saved', async (schema) => {
  expect(await problemsWith(schema)).toBeUndefined();
});

test('a finite schema that is too deep to check says so', async () => {
  const links = Array.from({ length: 2000 }, (_, index) => [index, { $ref: `#/$defs/${index + 1}` }]);
  const hook = await withFlow(
    postern,
    checking({ $ref: '#/$defs/0', $defs: { ...Object.fromEntries(links), 2000: {} } }),
  );
  expect((await hook.run({})).reason).toContain('nests too deeply to check');
});
