import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { filterLimits } from '../limits.ts';
import { readPage } from '../templates/page.fixture.ts';
import { scopeOf } from '../templates/scope.fixture.ts';
import { evaluateFilter, filterSchema } from './index.ts';
import { operators } from './operators.ts';

const page = readPage(readFileSync(new URL('../../docs/filters.md', import.meta.url), 'utf8'));
const scope = scopeOf(page.body, { meta: { type: 'order.paid' } });
const verdictOf = (filter) => evaluateFilter(filterSchema.parse(filter), scope).reason ?? 'passes';

test.each(page.examples('filter'))('example %# has the verdict that the page shows', ({ text, outcome }) => {
  expect(verdictOf(JSON.parse(text))).toBe(outcome.text);
});

test.each(page.rows('Operator'))('the example of %s holds', (op, _, path, value) => {
  expect(verdictOf({ conditions: [{ path, op, value: JSON.parse(value) }] })).toBe('passes');
});

test('the page lists every operator and limit', () => {
  expect(page.rows('Operator').map((row) => row.slice(0, 2))).toEqual(
    Object.entries(operators).map(([name, { description }]) => [name, description]),
  );
  expect(page.rows('Limit').map(([, value]) => parseInt(value.replace(',', '')))).toEqual(Object.values(filterLimits));
});
