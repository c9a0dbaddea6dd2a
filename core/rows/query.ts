// The one query builder. The grid and a send ask it for the same rows, and differ only in order and number.
import type { Key, RowCondition, RowSort, ViewSettings } from '../api/view.ts';
import { invalidInput } from '../errors.ts';
import { rowLimits } from '../limits.ts';
import { conditionSql } from './conditions.ts';
import type { Bind, Dialect, Parameter, Statement } from './dialect.ts';
import { BadValue, operandOf } from './operands.ts';
import { operatorsFor } from './operators.ts';
import { type Column, ref, type Table, tableRef, whyNoTicks } from './table.ts';

/** What a member may add to a view. It can only narrow it, and only by the columns that it shows. */
export interface Narrowing {
  filter?: RowCondition[];
  sort?: RowSort[];
  keys?: Key[];
  except?: Key[];
}

type Sorting = { column: Column; direction: RowSort['direction'] }[];
type Clause = (bind: Bind) => string;

export const notAColumn = (name: string, owner: string) => `${JSON.stringify(name)} is not a column of ${owner}`;

const refusal = (path: string, message: string) => invalidInput([{ path, message }]);
const distinct = <T>(items: T[]) => [...new Set(items)];

function naming<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof BadValue ? refusal(path, error.message) : error;
  }
}

/** Halves at a time, since D1 limits the depth of an expression to 100. */
function sum(terms: string[]): string {
  const half = Math.ceil(terms.length / 2);
  return terms.length === 1 ? terms.join() : `(${sum(terms.slice(0, half))} + ${sum(terms.slice(half))})`;
}

/** Making one checks every name and value, and refuses with the field that is wrong. */
export class RowQuery {
  readonly columns: Column[];
  readonly #sort: Sorting;
  readonly #filter: Clause[];
  readonly #keys?: string;
  readonly #except?: string;

  constructor(
    private readonly dialect: Dialect,
    readonly table: Table,
    view: Pick<ViewSettings, 'columns' | 'filter' | 'sort'>,
    { filter = [], sort = [], keys, except = [] }: Narrowing = {},
  ) {
    const find = (columns: Column[], owner: string) => (name: string, path: string) => {
      const column = columns.find((each) => each.name === name);
      if (!column) throw refusal(path, notAColumn(name, owner));
      return column;
    };
    const inTable = find(table.columns, table.name);
    this.columns = view.columns.map((name, index) => inTable(name, `columns[${index}]`));
    const inView = find(this.columns, 'this view');

    const sorting = (sorts: RowSort[], lookUp: typeof inTable) =>
      sorts.map(({ column, direction }, index) => ({ column: lookUp(column, `sort[${index}].column`), direction }));
    this.#sort = [...sorting(sort, inView), ...sorting(view.sort, inTable)];

    const filtering = (conditions: RowCondition[], lookUp: typeof inTable) =>
      conditions.map((each, index) => this.#clause(each, lookUp(each.column, `filter[${index}].column`), index));
    this.#filter = [...filtering(view.filter, inTable), ...filtering(filter, inView)];

    if (keys) this.#keys = this.#keysAsJson(keys, 'keys');
    if (except.length > 0) this.#except = this.#keysAsJson(except, 'except');
  }

  #clause(condition: RowCondition, column: Column, index: number): Clause {
    if (!operatorsFor(column.kind).includes(condition.op)) {
      throw refusal(`filter[${index}].op`, `${condition.op} does not apply to ${column.name}, which is ${column.type}`);
    }
    const clause: Clause = (bind) => conditionSql(this.dialect, column, condition, bind);
    naming(`filter[${index}].value`, () => clause(() => ''));
    return clause;
  }

  /** All keys travel as one parameter. */
  #keysAsJson(keys: Key[], field: string) {
    const { key: columns } = this.table;
    const reason = whyNoTicks(this.table);
    if (reason) throw refusal(field, reason);
    const partsOf = (key: Key, index: number) => {
      const parts = [key].flat();
      const path = `${field}[${index}]`;
      if (parts.length !== columns.length) {
        throw refusal(path, `must give the whole key: ${columns.map(({ name }) => name).join(', ')}`);
      }
      return parts.map((part, at) =>
        columns[at]?.kind === 'bytes' ? naming(path, () => operandOf('bytes', part)) : part,
      );
    };
    return JSON.stringify(keys.map(partsOf));
  }

  #statement(build: Clause): Statement {
    const parameters: Parameter[] = [];
    return { text: build((value) => this.dialect.placeholder + parameters.push(value)), parameters };
  }

  #keySides() {
    const pairs = this.table.key.map((column, index) => this.dialect.keyMatch(column, `(k.value ->> ${index})`));
    return { own: pairs.map(([own]) => own).join(', '), given: pairs.map(([, given]) => given).join(', ') };
  }

  #from(bind: Bind, more: string[]) {
    const conditions = [...this.#filter.map((clause) => clause(bind)), ...more];
    return `FROM ${tableRef(this.table)} t${conditions.length > 0 ? ` WHERE ${conditions.join(' AND ')}` : ''}`;
  }

  #selected(bind: Bind) {
    const { own, given } = this.#keySides();
    const among = (keys: string) => `(${own}) IN (SELECT ${given} FROM ${this.dialect.keyTable(bind(keys))})`;
    return this.#from(bind, [
      ...(this.#keys ? [among(this.#keys)] : []),
      ...(this.#except ? [`NOT coalesce(${among(this.#except)}, 1 = 0)`] : []),
    ]);
  }

  /** The key decides between equal rows, or else every shown column does, so that pages neither overlap nor skip. */
  #order(sort: Sorting) {
    const term = (value: string, direction: string, { nullable }: Column) =>
      `${value} ${direction}${nullable ? ' NULLS LAST' : ''}`;
    const { key } = this.table;
    const last = key.length > 0 ? key : this.columns.filter((each) => !sort.some(({ column }) => column === each));
    const terms = [
      ...sort.map(({ column, direction }) => term(this.dialect.ordered(column), direction, column)),
      ...last.map((column) => term(this.dialect.ordered(column), 'asc', { ...column, nullable: key.length === 0 })),
    ];
    return `ORDER BY ${terms.slice(0, rowLimits.columns).join(', ')}`;
  }

  /** Values are converted only for the rows that are left after sorting. */
  #read(columns: Column[], cells: string[], sort: Sorting, range: string) {
    const order = this.#order(sort);
    const needed = distinct([...columns, ...this.table.key, ...sort.map(({ column }) => column)]);
    const named = cells.map((cell, index) => `${cell} AS c${index}`).join(', ');
    return this.#statement(
      (bind) =>
        `SELECT ${named} FROM (SELECT ${needed.map(ref).join(', ')} ${this.#selected(bind)} ${order} ${range}) t ${order}`,
    );
  }

  /** The view's columns, then those of the key that it does not show. */
  get pageColumns() {
    return distinct([...this.columns, ...this.table.key]);
  }

  page(limit: number, offset: number) {
    const columns = this.pageColumns;
    const cutAt = Math.min(rowLimits.cellCharacters, Math.floor(rowLimits.pageCharacters / limit / columns.length));
    const cells = columns.map((column) =>
      this.dialect.cell(column, this.table.key.includes(column) ? undefined : cutAt),
    );
    return this.#read(columns, cells, this.#sort, `LIMIT ${limit + 1} OFFSET ${offset}`);
  }

  count(atMost: number) {
    return this.#statement((bind) => `SELECT count(*) AS c0 FROM (SELECT 1 ${this.#selected(bind)} LIMIT ${atMost}) t`);
  }

  /** The number of rows and the size of their values, so that too much is refused without being fetched. */
  measure(atMost: number) {
    const size = sum(this.columns.map((column) => this.dialect.size(column)));
    return this.#statement(
      (bind) =>
        `SELECT count(*) AS c0, sum(size) AS c1 FROM (SELECT ${size} AS size ${this.#selected(bind)} LIMIT ${atMost}) t`,
    );
  }

  inKeyOrder(atMost: number) {
    const cells = this.columns.map((column) => this.dialect.cell(column));
    return this.#read(this.columns, cells, [], `LIMIT ${atMost}`);
  }

  /** The positions of the ticked keys that the view has no row for. */
  missing() {
    const { own, given } = this.#keySides();
    return this.#statement(
      (bind) => `SELECT k.key AS c0 FROM ${this.dialect.keyTable(bind(this.#keys ?? '[]'))}
        WHERE NOT EXISTS (SELECT 1 ${this.#from(bind, [`(${own}) = (${given})`])}) ORDER BY k.key`,
    );
  }
}
