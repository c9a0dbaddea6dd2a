import type { Database } from './tables/database.ts';

/** Work that a ledger does by itself. A run does a bounded piece, and is repeated while the task is still due. */
export interface Task {
  name: string;
  /** Null while there is nothing to do. */
  dueAt(db: Database): number | null;
  run(db: Database, now: number): Promise<void> | void;
}
