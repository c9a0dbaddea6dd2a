// The little in which the databases differ. Every function gives a piece of SQL.
import type { Column, Table, TableName } from './table.ts';

export type Parameter = string | number | string[];

/** Adds a parameter to the statement, and gives its placeholder. */
export type Bind = (value: Parameter) => string;

export interface Statement {
  text: string;
  parameters: Parameter[];
}

export type ResultRow = (string | number | null)[];

export type Sign = '>' | '>=' | '<' | '<=';

export interface Dialect {
  placeholder: '$' | '?';
  /** Gives a schema and a name in each row. */
  listTables: Statement;
  describeTable(name: TableName): Statement;
  readTable(name: TableName, rows: ResultRow[]): Table;

  /** A value in the form that cells.ts reads. */
  cell(column: Column, cutAt?: number): string;
  /** No more than the bytes that the value takes as JSON, and not far below. */
  size(column: Column): string;
  /** What text operators work on. */
  text(column: Column): string;
  tail(text: string, characters: number): string;
  like(text: string, pattern: string, bind: Bind): string;
  /** What rows are sorted by. */
  ordered(column: Column): string;
  compare(column: Column, sign: Sign, operand: string, bind: Bind): string;
  among(column: Column, operands: string[], bind: Bind): string;

  /** A JSON list of lists, as a table `k` whose `key` counts from 0. */
  keyTable(json: string): string;
  /** The two sides that are equal if a row has this part of the key in `k.value`. */
  keyMatch(column: Column, part: string): [column: string, given: string];
}
