// What each operator means, once for both databases. A value only ever travels as a parameter.
import type { RowCondition, Scalar } from '../api/view.ts';
import type { Bind, Dialect, Sign } from './dialect.ts';
import { operandOf } from './operands.ts';
import type { RowOperator } from './operators.ts';
import { type Column, ref } from './table.ts';

type Build = (dialect: Dialect, column: Column, values: (Scalar | null)[], bind: Bind) => string;

const comparing =
  (sign: Sign): Build =>
  (dialect, column, [value], bind) =>
    dialect.compare(column, sign, operandOf(column.kind, value ?? ''), bind);

const oneOf: Build = (dialect, column, values, bind) => {
  const operands = values.filter((value) => value !== null).map((value) => operandOf(column.kind, value));
  const isNull = `${column.kind === 'json' ? dialect.text(column) : ref(column)} IS NULL`;
  return `(${dialect.among(column, operands, bind)}${values.includes(null) ? ` OR ${isNull}` : ''})`;
};

const empty: Build = (dialect, column) =>
  `coalesce(length(${column.kind === 'bytes' ? ref(column) : dialect.text(column)}), 0) = 0`;

/** Unlike SQL's NOT, it holds for NULL: a contact without a city is not in Utrecht. */
const not =
  (build: Build): Build =>
  (...given) =>
    `NOT coalesce(${build(...given)}, 1 = 0)`;

const atEdge =
  (edge: (dialect: Dialect, text: string, characters: number) => string): Build =>
  (dialect, column, [value], bind) => {
    const wanted = String(value);
    return `${edge(dialect, dialect.text(column), Array.from(wanted).length)} = ${bind(wanted)}`;
  };

const BUILDERS: Record<RowOperator, Build> = {
  eq: oneOf,
  ne: not(oneOf),
  gt: comparing('>'),
  gte: comparing('>='),
  lt: comparing('<'),
  lte: comparing('<='),
  like: (dialect, column, [value], bind) => dialect.like(dialect.text(column), String(value), bind),
  in: oneOf,
  not_in: not(oneOf),
  starts_with: atEdge((_, text, characters) => `substr(${text}, 1, ${characters})`),
  ends_with: atEdge((dialect, text, characters) => dialect.tail(text, characters)),
  is_empty: empty,
  is_not_empty: not(empty),
};

export const conditionSql = (dialect: Dialect, column: Column, { op, value = null }: RowCondition, bind: Bind) =>
  BUILDERS[op](dialect, column, Array.isArray(value) ? value : [value], bind);
