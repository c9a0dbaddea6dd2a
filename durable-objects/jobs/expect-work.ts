import { note, type Store } from '../store.ts';

const flag = note(() => ({ raised: false }));

/** Asks for a look at the jobs once this transaction is done, since some may be ready with no runner at hand. */
export function expectWork(store: Store) {
  flag(store).raised = true;
}

export function takeExpectation(store: Store): boolean {
  const { raised } = flag(store);
  flag(store).raised = false;
  return raised;
}
