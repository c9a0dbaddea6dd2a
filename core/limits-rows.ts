import { MiB } from './units.ts';

export const rowLimits = {
  rowsPerSend: 10_000,
  documentBytes: 10 * MiB,
  readSeconds: 60,
  /** For a page of the grid, and for the list of tables. */
  browseSeconds: 20,
  countedRows: 1_000_000,
  /** The grid cuts longer values, and cuts them shorter on a page that would otherwise exceed `pageCharacters`. */
  cellCharacters: 1000,
  pageCharacters: 2_000_000,
  /** D1 gives no more in one result. */
  columns: 100,
  /** Of a view's filter, and of the grid's. Each takes one of D1's 100 parameters. */
  conditions: 20,
  sortColumns: 5,
  listEntries: 1000,
  valueCharacters: 1000,
  /** D1's own limit on a pattern. */
  d1PatternBytes: 50,
  tables: 2000,
  missingKeysListed: 100,
  /** A send that has not been read by then fails, so that it cannot go out when nobody expects it. */
  startMinutes: 10,
  sendDays: 30,
};
