import { describe, expect, test } from 'vitest';
import { nodeLimits } from '../../limits.ts';
import { parseJson, stringifyValue } from '../../payloads/value.ts';
import { render } from '../../templates/index.ts';
import { scopeOf } from '../../templates/scope.fixture.ts';
import { defaultFields, fieldSchema, renderFields } from '../fields.ts';
import { nodeOf } from '../flow.fixture.ts';
import { runPureNode } from './index.ts';

const run = (type, settings, body, options?) => runPureNode(nodeOf(type, settings), scopeOf(body, options));
const over = (value) => ({ conditions: [{ path: 'payload.total', op: 'gt', value }] });
const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });

describe('templates in a flow', () => {
  test('payload is the record, and the event stays within reach', () => {
    const flow = {
      record: () => ({ a: 'record' }),
      resultOf: (name) => (name === 'Look up' ? { a: 'result' } : undefined),
    };
    const scope = { ...scopeOf({ a: 'event' }), flow, params: () => ({ a: 'param' }) };
    const source =
      '{{payload.a}} {{$("Look up").a}} {{$(\'Webhook\').a}} ${Webhook::Body.a} {{params.a}} [{{$("Other").a}}]';
    expect(render(source, scope, 'text')).toBe('record result event event param []');
  });

  test("_meta is hidden only when it is Postern's own", () => {
    const body = { a: 1, _meta: { callerType: 'forged' } };
    const source = '{{payload}} {{meta.callerType}}';
    expect(render(source, scopeOf(body, { meta: { callerType: 'webhook' } }), 'text')).toBe('{"a":1} webhook');
    expect(render(source, scopeOf(body), 'text')).toBe(`${JSON.stringify(body)} `);
  });
});

test('Filter stops a record and says why', () => {
  expect(run('filter', over(10), { total: 11 })).toEqual({ kind: 'next' });
  expect(run('filter', over(10), { total: 9 })).toEqual({ kind: 'stop', reason: 'payload.total gt 10: it is 9' });
});

test('Branch takes the first branch that passes', () => {
  const branches = [
    { port: 'large', filter: over(100) },
    { port: 'medium', filter: over(10) },
  ];
  const ports = [500, 50, 5].map((total) => run('branch', { branches }, { total }).port);
  expect(ports).toEqual(['large', 'medium', 'otherwise']);
});

test('Transform keeps digits and text, and fails on a body that cannot be read', () => {
  const settings = { template: '{"n": {{payload.id}}, "t": "{{payload.t}}"}' };
  const { record } = run('transform', settings, '{"id":7615917337495251231,"t":"\\",\\"n\\":1"}');
  expect(stringifyValue(record)).toBe('{"n":7615917337495251231,"t":"\\",\\"n\\":1"}');
  expect(run('transform', settings, '{"id":')).toMatchObject({
    kind: 'fail',
    error: expect.stringContaining('as JSON'),
  });
});

test('Split gives the items of a list', () => {
  expect(run('split', {}, [1, 2])).toEqual({ kind: 'next', record: [1, 2], split: true });
  expect(run('split', { path: 'payload.a' }, { a: { b: 1 } }).record).toEqual([{ b: 1 }]);
  const one = (body, type) => run('split', { path: 'payload.a' }, body, { headers: { 'content-type': type } });
  expect(one('a=x', 'application/x-www-form-urlencoded').record).toEqual(['x']);
  expect(one('{"a":"x"}', 'application/json').kind).toBe('fail');
  expect(run('split', {}, []).kind).toBe('stop');
  expect(run('split', { path: 'payload.a' }, {}).error).toBe('payload.a is a missing value, not a list');
  expect(run('split', {}, Array(nodeLimits.splitItems).fill(0)).kind).toBe('next');
  expect(run('split', {}, Array(nodeLimits.splitItems + 1).fill(0)).error).toContain('over the limit');
});

test('Delay can wait for days', () => {
  expect(run('delay', { seconds: 3 * 86_400 }, {})).toEqual({ kind: 'next', delayMs: 259_200_000 });
});

describe('Schema Validator', () => {
  const errorsOf = (schema, body) =>
    run('validator', { schema }, body).result?.errors.map(({ path, message }) => `${path}: ${message}`);

  test('it lists errors by field', () => {
    const schema = object(
      {
        email: { type: 'string', format: 'email' },
        'größe/x': { enum: ['S', 'L'] },
        note: { anyOf: [{ type: 'string' }, { type: 'null' }] },
        lines: { type: 'array', items: { $ref: '#/$defs/line' } },
      },
      {
        required: ['id'],
        additionalProperties: false,
        $defs: { line: object({ sku: { pattern: '^[A-Z\\u00c4]+$' }, count: { type: 'integer', minimum: 1 } }) },
      },
    );
    const lines = [
      { sku: 'Ä', count: 0 },
      { sku: 'a', count: '2' },
    ];
    expect(errorsOf(schema, { email: 'x', 'größe/x': 'M', note: 1, lines, extra: 1 })).toEqual([
      'id: is required',
      'email: does not match format "email"',
      'größe/x: does not match any of ["S","L"]',
      'note: does not match any subschemas',
      'lines[0].count: 0 is less than 1',
      'lines[1].sku: does not match the pattern ^[A-Z\\u00c4]+$',
      'lines[1].count: must be integer, not string',
      'extra: is not allowed',
    ]);
  });

  test('it answers with the statuses and bodies that are set', () => {
    const schema = { required: ['id'] };
    const errors = [{ path: 'id', message: 'is required' }];
    expect(run('validator', { schema }, { id: 1 })).toMatchObject({
      verdict: { accepted: true },
      reply: { status: 200 },
    });
    const usual = run('validator', { schema }, {});
    expect(usual).toMatchObject({ port: 'rejected', verdict: { reason: 'id: is required' }, reply: { status: 422 } });
    expect(JSON.parse(usual.reply.body)).toEqual({ status: 'rejected', eventId: 'evt_example', errors });

    const own = {
      schema,
      accepted: { status: 201, body: '[{{payload.id}}]' },
      rejected: { status: 400, body: '{{$("Node").errors}}' },
    };
    expect(run('validator', own, { id: 1 }).reply).toMatchObject({ status: 201, body: '[1]' });
    expect(run('validator', own, {}).reply).toMatchObject({ status: 400, body: JSON.stringify(errors) });
    expect(run('validator', own, '{"id":').verdict.reason).toContain('cannot be read as JSON');
    expect(run('validator', { schema, accepted: { status: 204 } }, { id: 1 }).reply.body).toBe('');
    const broken = run('validator', { schema, accepted: { body: '{{payload.id | times(2)}}' } }, { id: 'a' });
    expect(broken).toMatchObject({ verdict: { accepted: true }, warnings: [expect.stringContaining('not a number')] });
  });

  test("it reads a form's strings as the schema's types", () => {
    const integer = { type: 'integer' };
    const schema = object({
      id: integer,
      zip: { type: 'string' },
      price: { type: 'number' },
      news: { type: 'boolean' },
      sizes: { type: 'array', items: integer },
      age: integer,
    });
    const form = (body) =>
      run('validator', { schema }, body, { headers: { 'content-type': 'application/x-www-form-urlencoded' } });
    expect(stringifyValue(form('id=7615917337495251231&zip=01234&price=+0.50&news=on&sizes=4&age=&x=1').record)).toBe(
      '{"id":7615917337495251231,"zip":"01234","price":0.50,"news":true,"sizes":[4],"x":"1"}',
    );
    expect(form('id=abc').verdict.reason).toBe('id: must be integer, not string');
  });

  test('patterns that would backtrack for years come back', () => {
    const text = `${'a'.repeat(5000)}!`;
    const schema = object(
      { a: { pattern: '^(a+)+$' }, u: { format: 'url' } },
      { patternProperties: { '^(a+)+$': { type: 'string' } }, additionalProperties: false },
    );
    expect(errorsOf(schema, { a: text, u: `http://${text} `, aa: 1, [text]: 1 })).toEqual([
      'a: does not match the pattern ^(a+)+$',
      'u: does not match format "url"',
      'aa: must be string, not number',
      expect.stringContaining('is not allowed'),
    ]);
  });

  test('work and errors are bounded', () => {
    const doubling = Array.from({ length: 40 }, (_, i) => [i, { allOf: Array(2).fill({ $ref: `#/$defs/${i + 1}` }) }]);
    const schema = JSON.parse(
      JSON.stringify({ $ref: '#/$defs/0', $defs: { ...Object.fromEntries(doubling), 40: {} } }),
    );
    expect(run('validator', { schema }, {}).error).toContain('1,000,000 steps');
    expect(run('validator', { schema: { uniqueItems: true } }, [...Array(20_000).keys()]).error).toContain('steps');
    expect(errorsOf({ items: { type: 'string' } }, Array(51).fill(1))).toHaveLength(nodeLimits.listedErrors);
    const counts = [-1, 0].map(
      (more) => errorsOf({ items: false }, Array(nodeLimits.fullyListedValues + more).fill(1)).length,
    );
    expect(counts).toEqual([nodeLimits.listedErrors, 1]);
  });
});

describe('typed fields', () => {
  const field = (type, json, rest = {}) =>
    stringifyValue(
      renderFields([fieldSchema.parse({ name: 'f', value: '{{payload.v}}', type, ...rest })], scopeOf(`{"v":${json}}`))
        .f,
    );

  test.each([
    ['auto', '{"a":[1.10]}', '{"a":[1.10]}'],
    ['text', '7615917337495251231', '"7615917337495251231"'],
    ['number', '" 7615917337495251231 "', '7615917337495251231'],
    ['number', '""', 'null'],
    ['boolean', '"Yes"', 'true'],
    ['money', '12.50', '"12.50"'],
    ['money', '"$1,200.00"', '"$1,200.00"'],
    ['date', '"2026-03-01"', '"2026-03-01T00:00:00Z"'],
    ['date', '"2026-03-01T07:00:00.250-05:00"', '"2026-03-01T12:00:00Z"'],
    ['date', '1772366400', '"2026-03-01T12:00:00Z"'],
    ['time', '"9:30"', '"1970-01-01T09:30:00Z"'],
    ['time', '"2026-03-01 09:30+01:00"', '"2026-03-01T08:30:00Z"'],
    ['period', '"2026-Q3"', '"2026-07-01T00:00:00Z"'],
    ['period', '"2026-03"', '"2026-03-01T00:00:00Z"'],
    ['period', '2026', '"2026-01-01T00:00:00Z"'],
  ])('%s %s goes as %s', (type, given, sent) => {
    expect(field(type, given)).toBe(sent);
  });

  test('money is formatted for its currency', () => {
    expect(field('money', '1234.5', { currency: 'usd' })).toBe('"$1,234.50"');
    expect(field('money', '"1234.5"', { currency: 'EUR', locale: 'de-DE' })).toBe('"1.234,50\u00a0€"');
  });

  test.each(['number', 'boolean', 'money', 'date', 'time', 'period'])('what is no %s names the field', (type) => {
    expect(() => field(type, '"soon"')).toThrow(/^the field f: "soon" is not/);
  });

  test('the default fields send what the record has', () => {
    const json = '{"id":1.10,"a.b \\"c\\"":[1],"at":"2026-03-01T12:00:00Z"}';
    expect(stringifyValue(renderFields(defaultFields(parseJson(json)), scopeOf(json)))).toBe(json);
  });
});
