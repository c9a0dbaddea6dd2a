// Random tables and filters, and what a person expects of them, worked out without SQL.
import fc from 'fast-check';

const text = fc.string({ unit: fc.constantFrom(...'aAb%_\\\'" *?[é😀'.split(/(?:)/u)), maxLength: 3 });
const day = fc.integer({ min: 1, max: 4 }).map((number) => `2030-01-0${number}`);

const VALUES = {
  TEXT: text,
  BIGINT: fc.integer({ min: -12, max: 12 }),
  NUMERIC: fc.integer({ min: -30, max: 30 }).map((number) => number / 10),
  BOOLEAN: fc.boolean(),
  DATE: day,
  TIMESTAMP: fc.tuple(day, fc.constantFrom('00:00:00.000', '23:59:59.999')).map(([date, time]) => `${date}T${time}Z`),
};

const EQUALITY = ['eq', 'ne', 'in', 'not_in', 'is_empty', 'is_not_empty'];
const ORDER = ['gt', 'gte', 'lt', 'lte'];
const ON_TEXT = ['like', 'starts_with', 'ends_with'];
const operatorsOf = (type: string) => [
  ...EQUALITY,
  ...(type === 'BOOLEAN' ? [] : ORDER),
  ...(type === 'BOOLEAN' || type === 'TIMESTAMP' ? [] : ON_TEXT),
];

const orNull = (value) => fc.option(value, { freq: 5 });

function operandFor(type: string, op: string) {
  const value = VALUES[type];
  if (op.startsWith('is_')) return fc.constant(undefined);
  if (op.endsWith('in')) return fc.array(orNull(value), { maxLength: 4 });
  if (op === 'eq' || op === 'ne') return orNull(value);
  const fragment = type === 'TEXT' ? text : fc.constantFrom('1', '-', '2030', '%2', '_', '%.%', '0');
  const pattern = fragment.chain((part) => fc.constantFrom(part, `%${part}`, `${part}%`));
  return (op === 'like' ? pattern : ON_TEXT.includes(op) ? fragment : value).filter((operand) => operand !== '');
}

const columnName = fc.string({ unit: fc.constantFrom('a', ' ', '"', "'", '?', '$1', ';', 'é'), maxLength: 3 });

export const scenarios = fc
  .array(fc.tuple(columnName, fc.constantFrom('TEXT', 'TEXT', ...Object.keys(VALUES))), { minLength: 1, maxLength: 4 })
  .chain((pairs) => {
    const columns = pairs.map(([name, type], index) => ({ name: `${name}${index}c`, type }));
    const anyColumn = fc.constantFrom(...columns);
    const condition = anyColumn.chain(({ name, type }) =>
      fc
        .constantFrom(...operatorsOf(type))
        .chain((op) => operandFor(type, op).map((value) => ({ column: name, op, value }))),
    );
    const sort = fc.record({ column: anyColumn.map(({ name }) => name), direction: fc.constantFrom('asc', 'desc') });
    const row = fc.record(Object.fromEntries(columns.map(({ name, type }) => [name, orNull(VALUES[type])])));
    return fc.record({
      columns: fc.constant(columns),
      rows: fc.array(row, { minLength: 4, maxLength: 25 }).map((rows) => rows.map((each, id) => ({ id, ...each }))),
      saved: fc.option(condition, { freq: 2 }).map((one) => (one ? [one] : [])),
      asked: fc.array(
        fc.record({
          filter: fc.array(condition, { minLength: 1, maxLength: 2 }),
          sort: fc.array(sort, { maxLength: 2 }),
        }),
        { minLength: 3, maxLength: 3 },
      ),
    });
  });

const compare = (a, b) =>
  typeof a === 'string' ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : Number(a) - Number(b);

function isLike([first, ...rest]: string[], letters: string[]): boolean {
  if (first === undefined) return letters.length === 0;
  if (first === '%') return [...letters, ''].some((_, skipped) => isLike(rest, letters.slice(skipped)));
  const escapes = first === '\\' && ['%', '_', '\\'].includes(rest[0]);
  const fits = escapes ? letters[0] === rest[0] : letters[0] === first || (first === '_' && letters.length > 0);
  return fits && isLike(escapes ? rest.slice(1) : rest, letters.slice(1));
}

const HOLDS = {
  eq: (actual, value) => actual === value,
  ne: (actual, value) => actual !== value,
  gt: (actual, value) => actual !== null && compare(actual, value) > 0,
  gte: (actual, value) => actual !== null && compare(actual, value) >= 0,
  lt: (actual, value) => actual !== null && compare(actual, value) < 0,
  lte: (actual, value) => actual !== null && compare(actual, value) <= 0,
  like: (actual, value) => actual !== null && isLike(Array.from(value), Array.from(String(actual))),
  in: (actual, value) => value.includes(actual),
  not_in: (actual, value) => !value.includes(actual),
  starts_with: (actual, value) => actual !== null && String(actual).startsWith(value),
  ends_with: (actual, value) => actual !== null && String(actual).endsWith(value),
  is_empty: (actual) => actual === null || actual === '',
  is_not_empty: (actual) => actual !== null && actual !== '',
};

export const matching = (rows, filter) =>
  rows.filter((row) => filter.every(({ column, op, value }) => HOLDS[op](row[column], value)));

export const sorted = (rows, sort) =>
  rows.toSorted((a, b) => {
    const signs = sort.map(({ column, direction }) =>
      a[column] === null || b[column] === null
        ? Number(a[column] === null) - Number(b[column] === null)
        : compare(a[column], b[column]) * (direction === 'asc' ? 1 : -1),
    );
    return signs.find((sign) => sign !== 0) ?? a.id - b.id;
  });
