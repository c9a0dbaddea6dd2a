import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases } from '../../test/support/properties.ts';
import { render, TemplateError, templateProblem } from './index.ts';
import { landings } from './landings/index.ts';
import { pipes } from './pipes/index.ts';
import { templateSchema } from './schema.ts';
import { scopeOf } from './scope.fixture.ts';

test.each([
  ['a\r\nb {{paylod.x}}', 'Line 2, column 5: "paylod" is unknown'],
  ['{{payload.a', 'Line 1, column 1: "{{" is never closed'],
  ['{{payload.a} {{payload.b}}', 'column 12: expected "}}" but found "}"'],
  ['{{}}', 'column 3: expected a path'],
  ['{{payload.}}', 'column 11: expected a name'],
  ['{{payload[a]}}', 'expected a position or a quoted name'],
  ['{{payload["a]}}', 'column 11: this quote is never closed'],
  ['{{item.sku}}', '"item" is unknown'],
  ['{{constructor}}', '"constructor" is unknown'],
  ['${Webhook::Bdy}', 'Webhook::Body'],
  ['{{meta.eventID}}', 'meta has no field "eventID". It has eventId'],
  ['{{meta.type.x}}', 'meta.type has no fields'],
  ['{{payload.a | uper}}', 'column 15: there is no pipe "uper"'],
  ['{{payload.a | toString}}', 'there is no pipe'],
  ['{{payload.a | upper(1)}}', 'too many arguments: write upper'],
  ['{{payload.a | replace("a")}}', 'replace needs its new: write replace(old, new)'],
  ['{{payload.a | default(none)}}', 'Text needs quotes'],
  ['{{payload.a | round(1.5)}}', 'column 21: round: decimals must be a whole number from 0 to 20'],
  ['{{payload.a | divide(0)}}', 'cannot divide by zero'],
  ['{{payload.a | plus(1e999999999)}}', 'more than 100 digits'],
  ['{{payload.a | split("")}}', 'cannot be empty'],
  ['{{payload.a | money("dollars")}}', 'not a currency code'],
  ['{{payload.a | money("USD", "?")}}', 'not a locale'],
  ['{{payload.a | in_zone("Mars/Base")}}', 'not a time zone'],
  ['{{payload.a | date("%Y")}}', '"Y" is not one of yyyy'],
  ['{{payload.a | add_time(1, "months")}}', 'unit must be one of'],
  ['{{payload.a | lookup("x")}}', 'must be an object'],
  ['{{payload.a | where("b", "equals", payload.c)}}', 'operator must be one of eq, ne'],
  ['{{payload.a | where("b", payload.op, 1)}}', 'the operator must be text in quotes'],
  ['{{payload.a | where("b", "matches", payload.c)}}', 'the pattern must be text in quotes'],
  ['{{payload.a | where("b", "matches", "(")}}', 'not a valid RE2 pattern'],
  [`{{${'('.repeat(30_000)}}}`, 'deeper than 16 levels'],
  ['a'.repeat(70_000), 'at most 65,536 characters'],
])('mistake %# is named', (source, problem) => {
  expect(templateProblem(source, 'text')).toContain(problem);
  expect(() => render(source, scopeOf(), 'text')).toThrow(TemplateError);
});

test('the schema reports the problem', () => {
  expect(templateSchema('json').parse('{"a":{{payload.a}}}')).toBe('{"a":{{payload.a}}}');
  expect(templateSchema('json').safeParse('{"a":').error.issues[0].message).toContain('Line 1, column 6');
});

test.each(Object.keys(landings))('an empty %s template is valid', (landing) => {
  expect(templateProblem('', landing)).toBeUndefined();
});

const scope = scopeOf({ a: [{ b: '1' }, null], n: -2.5, s: 'x"\ud800', d: '2026-03-01', o: { k: 1 } });

/** The output, unless the template fails in the one way that it may. */
function attempt(source, landing) {
  try {
    return render(source, scope, landing);
  } catch (error) {
    if (error instanceof TemplateError) return undefined;
    throw error;
  }
}

test('junk is refused with a position, or renders; and JSON that was accepted is valid', () => {
  const tokens =
    `{{ }} {{payload.s}} {{payload.a}} {{payload.no}} \${Webhook::Body} \${Webhook:: { } [ ] ( ) " ' \\ , : . | < > = %
    1 - e payload item map null "k": <a href=" <!-- https://example.com/`.split(/\s+/);
  const junk = fc.array(fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...tokens, ' ', '\n') }, fc.string()));
  fc.assert(
    fc.property(junk, fc.constantFrom('json', ...Object.keys(landings)), (pieces, landing) => {
      const source = pieces.join('');
      expect(templateProblem(source, landing) ?? 'Line 1, column 1: ').toMatch(/^Line \d+, column \d+: /);
      const output = attempt(source, landing);
      if (landing === 'json' && output?.trim()) JSON.parse(output);
    }),
    cases(20_000),
  );
});

test('any pipe, on any value with any arguments, gives JSON or a TemplateError', () => {
  const value = fc.constantFrom(
    ...`payload.a payload.n payload.s payload.d payload.o payload.no null true 0 2 -1 1e99 1e-99 1e999999999 "" "b" "USD"
      "UTC" "days" "gt" "in" "matches" "MMM" [] {}`.split(/\s+/),
  );
  const call = fc
    .constantFrom(...pipes)
    .chain(([name, { parameters }]) =>
      fc.array(value, { maxLength: parameters.length }).map((args) => ` | ${name}(${args.join()})`),
    );
  let rendered = 0;
  fc.assert(
    fc.property(value, fc.array(call, { minLength: 1, maxLength: 2 }), (input, calls) => {
      const output = attempt(`[{{ ${input}${calls.join('')} }}]`, 'json');
      if (output) rendered += JSON.parse(output).length;
    }),
    cases(20_000),
  );
  expect(rendered).toBeGreaterThan(2000);
});
