import type { Store } from '../store.ts';

/** Upkeep that the alarm drives. A run does a bounded piece, and is repeated while the chore is still due. */
export interface Chore {
  name: string;
  /** Null while there is nothing to do. */
  dueAt(store: Store): number | null;
  run(store: Store, now: number): Promise<void> | void;
}
