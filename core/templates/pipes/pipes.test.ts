import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cases } from '../../../test/support/properties.ts';
import { render } from '../index.ts';
import { scopeOf } from '../scope.fixture.ts';

const order = scopeOf(`{
  "currency": "EUR", "huge": 1e999999999, "zone": "Nowhere",
  "line_items": [
    {"id": 7615917337495251231, "sku": "MUG", "price": "19.99", "quantity": 3, "taxable": true, "vendor": {"name": "A"},
     "tax_lines": [{"price": "0.10"}, {"price": "0.20"}]},
    {"id": 7615917337495251232, "sku": "CARD", "price": "100.00", "quantity": 1, "taxable": false, "tax_lines": []},
    {"id": 3, "sku": null, "price": "5.00", "quantity": 2, "taxable": true}
  ]
}`);
const run = (expression) => render(`{{ ${expression} }}`, order, 'json');

describe.each(
  Object.entries({
    defaults: [
      ['[0 | default(1), false | default(1), "" | default(1), [] | default(1)]', '[0,false,1,1]'],
      ['payload.no | upper | plus(1) | date | map("a") | default(payload.currency)', '"EUR"'],
      ['["false", "0", 0.00, null, "no", 2, [0]] | map(item | if(1, 0))', '[0,0,0,0,1,1,1]'],
      ['"constructor" | lookup({a: 1})', 'null'],
    ],
    'arguments after a colon': [
      ['payload.no | default: "a-b" | replace: "-", "+" | upper', '"A+B"'],
      ['{a: 1.26 | round: 1, "b": 2}', '{"a":1.3,"b":2}'],
    ],
    text: [
      ['"😀😀😀" | truncate(2)', '"😀…"'],
      ['["abc" | truncate(3), "abcd" | truncate(2, "..."), "abc" | truncate(0)]', '["abc","..",""]'],
      ['["a😀bc" | slice(1, 2), "abc" | slice(-9), "a😀" | length, {a: 1, b: 2} | length]', '["😀b","abc",2,2]'],
      ['"a.b" | replace(".", "$&")', '"a$&b"'],
    ],
    numbers: [
      ['[-2.5 | round, 2.5 | round, -0.001 | fixed(2), -0.4 | round]', '[-3,3,"0.00",0]'],
      ['[" +1.50 " | number, ".5" | number, "1e3" | number, "007" | number]', '[1.5,0.5,1000,7]'],
      ['1 | divide(3)', '0.33333333333333333333'],
      ['7615917337495251231 | format_number(0)', '"7,615,917,337,495,251,231"'],
    ],
    money: [
      [
        '[500 | from_minor("jpy"), 500 | from_minor("KWD"), -5 | from_minor("HUF"), 5 | from_minor(1)]',
        '[500,0.500,-0.05,0.5]',
      ],
      ['"0.25" | from_minor("USD")', '0.0025'],
      ['["19.99" | to_minor("USD"), 1.005 | to_minor("USD"), 500 | to_minor("JPY")]', '[1999,101,500]'],
      ['[1234 | money("jpy"), "90071992547409.93" | money("USD")]', '["¥1,234","$90,071,992,547,409.93"]'],
      ['1234.5 | money(payload.currency, "de_DE")', '"1.234,50\u00a0€"'],
    ],
    dates: [
      ['"2026-03-29T00:59:59Z" | in_zone("Europe/Paris")', '"2026-03-29T01:59:59.000+01:00"'],
      ['"2026-03-29T01:00:00Z" | in_zone("Europe/Paris")', '"2026-03-29T03:00:00.000+02:00"'],
      ['"2026-01-01" | in_zone("America/St_Johns")', '"2025-12-31T20:30:00.000-03:30"'],
      ['"0001-01-01T00:00:00Z" | date', '"0001-01-01T00:00:00.000Z"'],
      ['"0001-01-01T00:00:00+01:00" | date("d MMM yyyy")', '"31 Dec 0000"'],
      ['"0001-01-01T00:00:00Z" | date("yyyy-MM-dd", "America/New_York")', '"0000-12-31"'],
      ['["Mon, 01 Jan 0001 00:00:00 GMT", -62135596800000] | map(item | unix) | unique', '[-62135596800]'],
      ['"9999-12-31T23:59:59.9999999Z" | date', '"9999-12-31T23:59:59.999Z"'],
      ['"9999-12-31T23:59:59-08:00" | in_zone("America/Los_Angeles")', '"9999-12-31T23:59:59.000-08:00"'],
      ['"1772366400.123456" | date', '"2026-03-01T12:00:00.123Z"'],
      ['1772366400 | date("YYYY-MM-DDTHH:mm:ssZ", "UTC")', '"2026-03-01T12:00:00Z"'],
      [`0 | date("EEE M/d/yy 'at' h:mm a")`, '"Thu 1/1/70 at 12:00 AM"'],
      ['1772366400 | date("EEEE d MMMM", "Pacific/Auckland", "fr")', '"lundi 2 mars"'],
      [
        `[1772366400000, "2026-03-01T12:00", "2026-03-01 13:00:00 +0100", "2026-03-01 12:00:00 UTC",
          "Sun, 01 Mar 2026 12:00:00 +0000", "2026-03-01T12:00:00.000999Z"] | map(item | unix) | unique`,
        '[1772366400]',
      ],
    ],
    encodings: [
      ['["é?>" | base64, "é?>" | base64url] | map(item | base64_decode)', '["é?>","é?>"]'],
      [`'{"id":7615917337495251231}' | parse_json`, '{"id":7615917337495251231}'],
    ],
    'line items': [
      ['payload.line_items | sum(item.price | times(item.quantity))', '169.97'],
      ['payload.line_items | map("tax_lines") | flatten | sum("price")', '0.3'],
      ['payload.line_items | map("sku") | join', '"MUG, CARD"'],
      ['payload.line_items | map("vendor.name")', '["A",null,null]'],
      ['payload.line_items | where("taxable") | count', '2'],
      ['payload.line_items | where("id", 7615917337495251232) | map("sku")', '["CARD"]'],
      ['payload.line_items | where("sku", "in", ["MUG", "X"]) | count', '1'],
      ['payload.line_items | where("sku", payload.no)', '[]'],
      ['payload.line_items | sort("price") | map("price")', '["5.00","19.99","100.00"]'],
      ['[["b", 10, "a", "9"] | sort, [] | first, [] | sum, payload.no | count]', '[["9",10,"a","b"],null,0,0]'],
      [
        `payload.line_items | take(2) | map({
          id: item.id, cents: item.price | to_minor(payload.currency), tax: {lines: item.tax_lines | map(item.price)},
        })`,
        '[{"id":7615917337495251231,"cents":1999,"tax":{"lines":["0.10","0.20"]}},' +
          '{"id":7615917337495251232,"cents":10000,"tax":{"lines":[]}}]',
      ],
      ['{__proto__: {a: 1}}', '{"__proto__":{"a":1}}'],
    ],
  }),
)('%s', (_, cases) => {
  test.each(cases)('%s', (expression, json) => {
    expect(run(expression)).toBe(json);
  });
});

test.each([
  ['payload.no | required', 'the value is missing'],
  ['payload.huge | plus(1)', '1e999999999 has more than 100 digits'],
  ['"1e-999999999" | money("USD")', 'more than 100 digits'],
  ['payload.huge | date', 'is not a date'],
  ['"1,5" | round', '"1,5" is not a number'],
  ['payload.line_items | sum', 'an object is not a number'],
  ['1 | plus(payload.no)', 'a missing value is not a number'],
  ['"2026-02-30" | date', 'is not a date'],
  ['"30 Feb 2026 12:00 GMT" | date', 'is not a date'],
  ['"1 Foo 2026 12:00 GMT" | date', 'is not a date'],
  ['5 | from_minor("ISK", payload.zone)', 'units must be one of iso, stripe'],
  ['"03/01/2026" | date', 'is not a date'],
  ['0 | in_zone(payload.zone)', '"Nowhere" is not a time zone'],
  ['0 | add_time(999999999, "days")', 'outside the years'],
  ['"%" | url_decode', 'is not percent-encoded'],
  ['"*" | base64_decode', 'is not Base64'],
  ['"{" | parse_json', 'is not JSON'],
])('%s fails', (expression, cause) => {
  expect(() => run(expression)).toThrow(cause);
});

test('sums of money agree with whole cents', () => {
  fc.assert(
    fc.property(fc.array(fc.bigInt(-(10n ** 25n), 10n ** 25n)), (cents) => {
      const source = '{{payload | sum(item | from_minor("USD")) | to_minor("USD")}}';
      expect(render(source, scopeOf(`[${cents.join()}]`), 'json')).toBe(String(cents.reduce((a, b) => a + b, 0n)));
    }),
    cases(300),
  );
});
