import type { RunStatus, RunTrigger } from '../../core/api/run.ts';
import type { DeliveryRef } from '../../core/ids.ts';
import type { RunState, Step } from '../../core/runs/state.ts';
import { markChanged } from '../changes.ts';
import { deliveriesOf } from '../deliveries.ts';
import { endJob, jobAt } from '../jobs/table.ts';
import type { Store } from '../store.ts';

interface Columns extends DeliveryRef {
  status: RunStatus;
  trigger: RunTrigger;
  /** The key of its flow among the ledger's versions. */
  flowKey: number | null;
  bulkId: string | null;
  createdAt: number;
  finishedAt: number | null;
}

export type RunRow = Columns & { state: RunState };

const COLUMNS = 'seq, n, status, trigger, flowKey, bulkId, createdAt, finishedAt, state';

const selectRuns = (store: Store, where: string, ...bindings: number[]): RunRow[] =>
  store
    .all<Columns & { state: string }>(`SELECT ${COLUMNS} FROM runs WHERE ${where} ORDER BY seq, n`, ...bindings)
    .map((row) => ({ ...row, state: JSON.parse(row.state) as RunState }));

export const runAt = (store: Store, { seq, n }: DeliveryRef): RunRow | undefined =>
  selectRuns(store, 'seq = ? AND n = ?', seq, n)[0];

export const runsOf = (store: Store, seq: number) => selectRuns(store, 'seq = ?', seq);

export const runsBetween = (store: Store, from: number, to: number) =>
  selectRuns(store, 'seq BETWEEN ? AND ?', from, to);

export const countFailedRuns = (store: Store, limit: number) =>
  store.number(
    "SELECT count(*) FROM (SELECT 1 FROM runs WHERE status = 'failed' AND trigger != 'test' LIMIT ?)",
    limit,
  );

/** The run that the event's arrival started. */
export const firstRunOf = (store: Store, seq: number): RunRow | undefined =>
  selectRuns(store, "seq = ? AND trigger IN ('initial', 'test')", seq)[0];

export function insertRun(store: Store, run: RunRow, now: number) {
  store.put('runs', { ...run, state: JSON.stringify(run.state) });
  markChanged(store, run.seq, now);
}

export function updateRun(store: Store, { seq, n }: DeliveryRef, changes: Partial<RunRow>, now: number) {
  const { state, ...columns } = changes;
  store.update('runs', { seq, n }, { ...columns, ...(state && { state: JSON.stringify(state) }) });
  markChanged(store, seq, now);
}

/** An event's deliveries and runs are numbered together, since each has a job under its number. */
export const nextNumber = (store: Store, seq: number) =>
  1 + Math.max(deliveriesOf(store, seq).at(-1)?.n ?? 0, store.number('SELECT max(n) FROM runs WHERE seq = ?', seq));

type StepRow = Omit<Step, 'target'> & { target: string | null };

export function saveSteps(store: Store, { seq, n }: DeliveryRef, steps: readonly Step[]) {
  for (const step of steps) store.put('steps', { seq, n, ...step, target: step.target && JSON.stringify(step.target) });
}

/** `rest` goes on from the conditions that name the run, whose bindings are ?1 and ?2. */
export function selectSteps(
  store: Store,
  { seq, n }: DeliveryRef,
  rest: string,
  ...bindings: (string | number | null)[]
) {
  return store
    .all<StepRow & DeliveryRef>(`SELECT * FROM steps WHERE seq = ?1 AND n = ?2 AND ${rest}`, seq, n, ...bindings)
    .map(({ seq: _seq, n: _n, ...row }): Step => ({
      ...row,
      target: JSON.parse(row.target ?? 'null') as Step['target'],
    }));
}

/** These steps, and all that led to them. */
export function stepsLeadingTo(store: Store, run: DeliveryRef, numbers: readonly number[]): Step[] {
  const wanted = [...new Set(numbers)].filter((number) => number > 0);
  if (wanted.length === 0) return [];
  const way = `WITH RECURSIVE way (number) AS (SELECT value FROM json_each(?3)
    UNION SELECT parent FROM way CROSS JOIN steps WHERE seq = ?1 AND n = ?2 AND steps.number = way.number) SELECT number FROM way`;
  return selectSteps(store, run, `number IN (${way})`, JSON.stringify(wanted));
}

/** Steps hold the event's data, so they go when it does. */
export function deleteRuns(store: Store, seq: number, now: number) {
  const deleted = store.all<{ n: number }>('DELETE FROM runs WHERE seq = ? RETURNING n', seq);
  if (deleted.length === 0) return;
  for (const { n } of deleted) {
    const job = jobAt(store, { seq, n });
    if (job) endJob(store, job, now);
  }
  store.run('DELETE FROM steps WHERE seq = ?', seq);
  store.run('DELETE FROM descendants WHERE seq = ?', seq);
  store.run('DELETE FROM flows WHERE key = ?', -seq);
}
