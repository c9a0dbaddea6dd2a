import { expect, test } from 'vitest';
import { scopeOf } from '../templates/scope.fixture.ts';
import { evaluateFilter, filterSchema } from './index.ts';

const verdictOf = (filter, scope) => evaluateFilter(filterSchema.parse(filter), scope).reason ?? 'passes';
const check = (condition, body) => verdictOf({ conditions: [condition] }, scopeOf(body));

test.each([
  [{}, {}, 'passes'],
  [{ eventTypes: ['x', 'order.*'] }, { type: 'order.item.added' }, 'passes'],
  [{ eventTypes: ['order.*'] }, { type: 'orders.paid' }, 'type in ["order.*"]: it is "orders.paid"'],
  [{ eventTypes: ['order.*'] }, {}, 'type in ["order.*"]: the event has no type'],
  [{ eventTypes: ['*'] }, {}, 'passes'],
  [{ eventTypes: ['*'], severities: ['critical'] }, {}, 'severity in ["critical"]: it is "info"'],
  [{ severities: ['info'], categories: ['billing'] }, { category: 'billing' }, 'passes'],
  [{ categories: ['billing'] }, {}, 'category in ["billing"]: the event has no category'],
])('%j against %j', (filter, meta, verdict) => {
  expect(verdictOf(filter, scopeOf('not JSON', { meta }))).toBe(verdict);
});

test.each([
  ['"abc"', 'gte', 100, 'payload.a gte 100: "abc" is not a number'],
  ['""', 'eq', 0, 'payload.a eq 0: "" is not a number'],
  ['null', 'lt', 1, 'payload.a lt 1: null is not a number'],
  ['[1]', 'ne', 1, 'payload.a ne 1: a list is not a number'],
  ['"true"', 'eq', true, 'payload.a eq true: "true" is not true or false'],
  ['42', 'starts_with', '4', 'payload.a starts_with "4": 42 is not text'],
  ['7615917337495251231', 'eq', '7615917337495251231', 'passes'],
  ['7615917337495251232', 'not_in', ['7615917337495251231'], 'passes'],
  ['"7615917337495251232"', 'gt', '7615917337495251231', 'passes'],
  ['"0.30000000000000001"', 'gt', 0.3, 'passes'],
  ['1e999999999', 'gt', 1, 'passes'],
  ['"2026-03-01T00:30:00+01:00"', 'lt', '2026-03-01', 'passes'],
  ['"soon"', 'lt', '2026-03-01', 'payload.a lt "2026-03-01": "soon" is not a date'],
  [`"${'a'.repeat(5000)}!"`, 'matches', '(a+)+$', `payload.a matches "(a+)+$": it is "${'a'.repeat(40)}…"`],
])('comparison %#', (json, op, value, verdict) => {
  expect(check({ path: 'payload.a', op, value }, `{"a":${json}}`)).toBe(verdict);
});

test.each(['{{ payload.a }}', ' payload.a ', '${Webhook::Body.a}', 'payload.b | default("X") | lower'])(
  'the path can be %j',
  (path) => {
    expect(check({ path, op: 'eq', value: 'x' }, { a: 'x' })).toBe('passes');
  },
);

test('a body that cannot be parsed stops the event with the cause, also under not', () => {
  const onBody = { path: 'payload.a', op: 'exists', value: false };
  const onMeta = (value) => ({ path: 'meta.test', op: 'eq', value });
  for (const condition of [onBody, { not: onBody }, { not: { any: [onMeta(true), onBody] } }]) {
    expect(check(condition, '{"a":')).toMatch(/^payload.a exists false: .*cannot be read as JSON/);
  }
  expect(check({ any: [onBody, onMeta(false)] }, '{"a":')).toBe('passes');
  expect(check({ not: { all: [onBody, onMeta(true)] } }, '{"a":')).toBe('passes');
});

test('padding a value past the limit does not slip it through not', () => {
  const condition = { not: { path: 'payload.a', op: 'matches', value: '[ab]{500}' } };
  expect(check(condition, { a: 'c'.repeat(100_000) })).toContain('32 MiB of text');
});

test('a reason stays short', () => {
  const any = Array(99).fill({ path: 'payload.a', op: 'eq', value: 'b'.repeat(1000) });
  expect(check({ any }, { a: 'a'.repeat(1000) }).length).toBeLessThanOrEqual(501);
});
