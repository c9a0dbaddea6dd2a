import { Refusal } from '../../core/errors.ts';
import type { Dialect, ResultRow, Statement } from '../../core/rows/dialect.ts';

/** An open connection to someone's database. Every failure of it is a `Refusal` with words for the user. */
export interface Reader {
  dialect: Dialect;
  /** The statements of one call see the same state of the data. */
  read(...statements: Statement[]): Promise<ResultRow[][]>;
  close(): void;
}

export const databaseSaid = (message: string) =>
  new Refusal('conflict', `The database answered: ${message.slice(0, 500)}`);
