import type { Dialect } from './dialect.ts';
import { rewritePattern } from './operands.ts';
import { type Column, type ColumnKind, ref, tableOf } from './table.ts';

const KINDS_BY_TYPE: [RegExp, ColumnKind][] = [
  [/^(smallint|integer|bigint)$/, 'integer'],
  [/^(numeric|real|double precision|money)$/, 'decimal'],
  [/^boolean$/, 'boolean'],
  [/^date$/, 'date'],
  [/^timestamp with(out)? time zone$/, 'time'],
  [/^bytea$/, 'bytes'],
  [/^jsonb?$/, 'json'],
];

/** By `pg_type.typcategory`. */
const KINDS_BY_CATEGORY: Record<string, ColumnKind> = { S: 'text', A: 'json', C: 'json' };
/** Enums, times of day, addresses and intervals have an order of their own. */
const ORDERED_CATEGORIES = ['E', 'D', 'I', 'T'];

const kindOfType = (type: string) => KINDS_BY_TYPE.find(([pattern]) => pattern.test(type))?.[1];

const READABLE_TABLES = `pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')`;

const DESCRIBE = `WITH RECURSIVE typed AS (
    SELECT a.attnum, a.attname, format_type(a.atttypid, a.atttypmod) AS declared, a.attnotnull, a.atttypid AS base,
      has_column_privilege(c.oid, a.attnum, 'SELECT') AS readable,
      (SELECT array_position(k.conkey, a.attnum) FROM pg_catalog.pg_constraint k
        WHERE k.conrelid = c.oid AND k.contype = 'p') AS key_position
    FROM ${READABLE_TABLES} JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    WHERE n.nspname = $1 AND c.relname = $2
  UNION ALL
    SELECT attnum, attname, declared, attnotnull, d.typbasetype, readable, key_position
    FROM typed JOIN pg_catalog.pg_type d ON d.oid = base AND d.typtype = 'd')
  SELECT attname, declared, attnotnull, format_type(base, -1), b.typcategory, readable, key_position
  FROM typed JOIN pg_catalog.pg_type b ON b.oid = base AND b.typtype <> 'd' ORDER BY attnum`;

/** Money would otherwise come as the server's locale writes it. */
const valueOf = (column: Column) => (column.baseType === 'money' ? `${ref(column)}::numeric` : ref(column));

const text = (column: Column) =>
  column.kind === 'json' ? `(to_json(${ref(column)}) #>> '{}')` : `${valueOf(column)}::text`;

/** A type that may lack equality or order, such as `json` or `point`, goes by its text. */
const comparable = (column: Column) => (column.baseType ? valueOf(column) : text(column));

/** The column decides the type of its operands, except that 1.5 is no integer. `bigint` keeps an index in use. */
function castFor({ kind }: Column, operands: string[], suffix = '') {
  if (kind !== 'integer') return '';
  return `::${operands.every((operand) => /^-?\d{1,18}$/.test(operand)) ? 'bigint' : 'numeric'}${suffix}`;
}

/** A key that is too large for its column is then missing, and no error. */
const KEY_TYPES = new Map(Object.entries({ smallint: 'bigint', integer: 'bigint', money: 'numeric' }));

const spelled = ({ kind }: Column, operand: string) => (kind === 'bytes' ? `\\x${operand}` : operand);

export const postgres: Dialect = {
  placeholder: '$',
  listTables: {
    text: `SELECT n.nspname, c.relname FROM ${READABLE_TABLES} WHERE NOT c.relispartition ORDER BY 1, 2`,
    parameters: [],
  },
  describeTable: ({ schema, name }) => ({ text: DESCRIBE, parameters: [schema ?? '', name] }),
  readTable(table, rows) {
    const readable = rows.filter((row) => row[5] === 't');
    const hasWholeKey = rows.every((row) => row[5] === 't' || row[6] === null);
    const columns = readable.map((row) => {
      const [name = '', type = '', notNull, baseType = '', category = ''] = row.map(String);
      const kind = kindOfType(baseType) ?? KINDS_BY_CATEGORY[category] ?? 'other';
      const comparesItself =
        kind === 'other' ? baseType === 'uuid' || ORDERED_CATEGORIES.includes(category) : kind !== 'json';
      return {
        name,
        type,
        kind,
        nullable: notNull === 'f',
        baseType: comparesItself ? baseType : undefined,
        itemKind: category === 'A' ? kindOfType(baseType.replace(/\[\]$/, '')) : undefined,
        keyPosition: hasWholeKey ? Number(row[6]) : 0,
      };
    });
    return tableOf(table, columns);
  },

  cell(column, cutAt) {
    const value = valueOf(column);
    const isBytes = column.kind === 'bytes';
    const whole = isBytes ? `'b' || encode(${value}, 'hex')` : `'j' || to_json(${value})::text`;
    if (cutAt === undefined) return whole;
    const [measured, start] = isBytes
      ? [value, `'B' || encode(substr(${value}, 1, ${cutAt}), 'hex')`]
      : [text(column), `'T' || left(${text(column)}, ${cutAt})`];
    return `CASE WHEN length(${measured}) > ${cutAt} THEN ${start} ELSE ${whole} END`;
  },
  size(column) {
    const measured = column.kind === 'bytes' ? ref(column) : `to_json(${valueOf(column)})::text`;
    // Times become shorter on their way, and bytes within an array too.
    return `coalesce(octet_length(${measured}), 4)::bigint${column.kind === 'time' || column.itemKind ? ' / 2' : ''}`;
  },
  text,
  tail: (value, characters) => `right(${value}, ${characters})`,
  like: (value, pattern, bind) =>
    `${value} LIKE ${bind(rewritePattern(pattern, { '%': '%', _: '_' }, (plain) => plain.replace(/[%_\\]/, '\\$&')))}`,
  ordered: comparable,
  compare: (column, sign, operand, bind) =>
    `${comparable(column)} ${sign} ${bind(operand)}${castFor(column, [operand])}`,
  among: (column, operands, bind) =>
    `${comparable(column)} = ANY(${bind(operands.map((each) => spelled(column, each)))}${castFor(column, operands, '[]')})`,

  keyTable: (json) =>
    `(SELECT value, n - 1 AS key FROM json_array_elements(${json}::json) WITH ORDINALITY AS given(value, n)) k`,
  keyMatch(column, part) {
    if (column.kind === 'bytes') return [ref(column), `decode(${part}, 'hex')`];
    return [comparable(column), `${part}::${KEY_TYPES.get(column.baseType ?? '') ?? column.baseType ?? 'text'}`];
  },
};
