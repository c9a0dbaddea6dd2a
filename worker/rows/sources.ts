import type { ColumnView } from '../../core/api/data-source.ts';
import type { ViewSettings } from '../../core/api/view.ts';
import { invalidInput, Refusal, unavailable } from '../../core/errors.ts';
import { rowLimits } from '../../core/limits.ts';
import { type Narrowing, RowQuery } from '../../core/rows/query.ts';
import type { Column, Table, TableName } from '../../core/rows/table.ts';
import type { DataSourceRow, ViewRow } from '../../core/tables/rows.ts';
import type { Env } from '../env.ts';
import { type Deadline, deadlineIn } from '../outbound/client.ts';
import { unseal } from '../settings/seal.ts';
import { openD1 } from './d1.ts';
import { openPostgres } from './postgres.ts';
import type { Reader } from './reader.ts';

export type Source = Pick<DataSourceRow, 'workspaceId' | 'place' | 'sealed'>;

const open = async (env: Env, { workspaceId, place, sealed }: Source, deadline: Deadline) =>
  place.type === 'd1'
    ? openD1(env, workspaceId, place.binding)
    : openPostgres(env, { ...place, password: await unseal<string>(env, sealed) }, deadline);

/** Lends out a connection. `use` may still be running when the time is up, so it must only read. */
export function withSource<T>(
  env: Env,
  source: Source,
  use: (reader: Reader) => Promise<T>,
  seconds = rowLimits.browseSeconds,
): Promise<T> {
  const deadline = deadlineIn(seconds);
  return new Promise((resolve, reject) => {
    deadline.signal.addEventListener('abort', () =>
      reject(unavailable(`The database gave no answer in ${seconds} s.`)),
    );
    open(env, source, deadline)
      .then((reader) => use(reader).finally(() => reader.close()))
      .then(resolve, reject);
  });
}

export async function listTables(reader: Reader): Promise<TableName[]> {
  const { text, parameters } = reader.dialect.listTables;
  const [rows = []] = await reader.read({ text: `${text} LIMIT ${rowLimits.tables}`, parameters });
  return rows.map(([schema, name]) => ({ schema: typeof schema === 'string' ? schema : null, name: String(name) }));
}

/** Nothing if there is no such table, or none that may be read. */
async function describeTable(reader: Reader, name: TableName): Promise<Table | undefined> {
  const [rows = []] = await reader.read(reader.dialect.describeTable(name));
  return rows.length > 0 ? reader.dialect.readTable(name, rows) : undefined;
}

/** For a table that a request names. */
export async function namedTable(reader: Reader, { place }: Source, given: { table: string; schema?: string | null }) {
  if (place.type === 'd1' && given.schema) throw invalidInput([{ path: 'schema', message: 'does not apply to D1' }]);
  const schema = place.type === 'd1' ? null : (given.schema ?? 'public');
  const table = await describeTable(reader, { schema, name: given.table });
  if (table) return table;
  const message = `${JSON.stringify(given.table)} is not a table${schema ? ` in ${schema}` : ''} that this source may read`;
  throw invalidInput([{ path: 'table', message }]);
}

export const viewColumns = ({ key }: Table, columns: Column[]): ColumnView[] =>
  columns.map((column) => ({ name: column.name, type: column.type, kind: column.kind, inKey: key.includes(column) }));

/** The table is described afresh each time, since it may have changed. */
export async function queryOf(reader: Reader, view: ViewRow, settings: ViewSettings, narrowing: Narrowing) {
  const table = await describeTable(reader, { schema: view.schema, name: view.table });
  if (!table) throw new Refusal('conflict', `The table ${view.table} is gone, or may no longer be read.`);
  try {
    new RowQuery(reader.dialect, table, settings);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal('conflict', `The table has changed, so an admin must edit the view. ${error.message}`);
  }
  return new RowQuery(reader.dialect, table, settings, narrowing);
}
