import type { Alert } from '../../core/alerts.ts';
import type { Trigger } from '../../core/api/delivery.ts';
import type { DeliveryRef } from '../../core/ids.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { AttemptStart } from '../protocol.ts';
import { mirror, type Store } from '../store.ts';

/** The targets of jobs that hand an alert to another webhook, and of runs. Every other target is a destination's id. */
export const ALERTS = 'alerts';
export const RUNS = 'runs';

/** When a delivery that waits for a validator may start. */
export const NEVER = Number.MAX_SAFE_INTEGER;

/** For trouble of Postern's own, which is no reason to spend a retry. */
export const backoffMs = (setbacks: number) => Math.min(2 ** setbacks * SECOND_MS, 10 * MINUTE_MS);

interface Progress {
  /** That of its next attempt. */
  trigger: Trigger;
  /** The number of its first attempt. A redelivery is a new job, whose numbers carry on. */
  firstNumber: number;
  firstTriedAt?: number;
  /** When it was due before a recovery brought it forward. Until then, an attempt spends no retry. */
  turnAt?: number;
  retriesSpent: number;
  lostLeases: number;
  postponements: number;
  /** One attempt only: a test of a destination, or a probe made with a delivery that has already failed. */
  once?: 'test' | 'probe';
  /** It redelivers what had been delivered, and so is counted already. */
  counted?: boolean;
  /** It was cancelled in mid-attempt, and ends with that attempt. */
  cancelled?: true;
  /** `resumeAt` is the turn that a probe took it ahead of, and that it goes back to. */
  lease?: AttemptStart & { token: string; resumeAt?: number };
  alert?: Alert;
  /** That of a run's latest lease. */
  token?: string;
  /** While it was leased, the flow that its run waits for ended. */
  nudged?: true;
}

interface Columns extends DeliveryRef {
  target: string;
  /** A parked job stands behind another of its line. */
  state: 'waiting' | 'leased' | 'parked';
  /** When it may start; while leased, when the lease expires. */
  dueAt: number;
  /** Jobs of one line run one after another. */
  line: string | null;
  createdAt: number;
  /** 0 until it has been tried. */
  triedAt: number;
  /** From the target's `Retry-After`. Nothing brings a job forward past this. */
  notBefore: number;
}

export type Job = Columns & Progress;

export function newJob(ref: DeliveryRef, target: string, line: string | null, now: number): Job {
  const { seq, n } = ref;
  const columns = {
    seq,
    n,
    target,
    line,
    state: 'waiting',
    dueAt: now,
    createdAt: now,
    triedAt: 0,
    notBefore: 0,
  } as const;
  return { ...columns, trigger: 'initial', firstNumber: 1, retriesSpent: 0, lostLeases: 0, postponements: 0 };
}

/** What every event would otherwise have to ask the table about its target. */
const glances = mirror(() => new Map<string, { leased: Map<string, Job>; noneWaiting: boolean }>());

const keyOf = ({ seq, n }: DeliveryRef) => `${seq}/${n}`;

function glanceAt(store: Store, target: string) {
  let glance = glances(store).get(target);
  if (!glance) {
    const leased = selectJobs(store, "FROM jobs WHERE target = ? AND state = 'leased'", target);
    glance = { leased: new Map(leased.map((job) => [keyOf(job), job])), noneWaiting: false };
    glances(store).set(target, glance);
  }
  return glance;
}

/** Leased jobs that have no row yet; see unwritten.ts. */
const unwritten = mirror(() => new Map<string, Job>());

export const unwrittenJobs = (store: Store) => [...unwritten(store).values()];

export function keepUnwritten(store: Store, job: Job) {
  unwritten(store).set(keyOf(job), job);
  glanceAt(store, job.target).leased.set(keyOf(job), job);
}

export function saveJob(store: Store, job: Job) {
  const { seq, n, target, state, dueAt, line, createdAt, triedAt, notBefore, ...progress } = job;
  const columns = { seq, n, target, state, dueAt, line, createdAt, triedAt, notBefore };
  store.put('jobs', { ...columns, progress: JSON.stringify(progress) });
  unwritten(store).delete(keyOf(job));
  const glance = glanceAt(store, target);
  if (state === 'leased') glance.leased.set(keyOf(job), job);
  else glance.leased.delete(keyOf(job));
  if (state === 'waiting') glance.noneWaiting = false;
}

/** `rest` is the query from `FROM` on. */
export function selectJobs(store: Store, rest: string, ...bindings: (string | number)[]): Job[] {
  return store
    .all<Columns & { progress: string }>(`SELECT * ${rest}`, ...bindings)
    .map(({ progress, ...columns }) => ({ ...columns, ...(JSON.parse(progress) as Progress) }));
}

export function jobAt(store: Store, ref: DeliveryRef): Job | undefined {
  for (const { leased } of glances(store).values()) {
    const job = leased.get(keyOf(ref));
    if (job) return job;
  }
  return selectJobs(store, 'FROM jobs WHERE seq = ? AND n = ?', ref.seq, ref.n)[0];
}

const IN_LINE = 'FROM jobs INDEXED BY jobs_in_line WHERE target = ? AND line = ?';

export const firstInLine = (store: Store, target: string, line: string | null): Job | undefined =>
  line === null ? undefined : selectJobs(store, `${IN_LINE} ORDER BY seq, n LIMIT 1`, target, line)[0];

export const lastInLine = (store: Store, target: string, line: string): Job | undefined =>
  selectJobs(store, `${IN_LINE} ORDER BY seq DESC, n DESC LIMIT 1`, target, line)[0];

/** Adds a job, behind any others of its line. */
export function addJob(store: Store, job: Job) {
  saveJob(store, firstInLine(store, job.target, job.line) ? { ...job, state: 'parked' } : job);
}

/** Removes a job, and lets the next of its line go. */
export function endJob(store: Store, job: Job, now: number) {
  if (!unwritten(store).delete(keyOf(job))) store.run('DELETE FROM jobs WHERE seq = ? AND n = ?', job.seq, job.n);
  glanceAt(store, job.target).leased.delete(keyOf(job));
  const next = job.state === 'parked' ? undefined : firstInLine(store, job.target, job.line);
  if (next) saveJob(store, { ...next, state: 'waiting', dueAt: Math.max(next.dueAt, now) });
}

export function dropJobsOf(store: Store, target: string) {
  store.run('DELETE FROM jobs WHERE target = ?', target);
  glances(store).delete(target);
}

export function earliestDue(store: Store, target: string, state: 'waiting' | 'leased'): number | null {
  const glance = glanceAt(store, target);
  if (state === 'leased')
    return glance.leased.size > 0 ? Math.min(...[...glance.leased.values()].map(({ dueAt }) => dueAt)) : null;
  const dueAt = glance.noneWaiting
    ? null
    : store.value("SELECT min(dueAt) FROM jobs WHERE target = ? AND state = 'waiting'", target);
  glance.noneWaiting = dueAt === null;
  return dueAt;
}

export const leasedCount = (store: Store, target: string) => glanceAt(store, target).leased.size;

export const dueJobs = (store: Store, target: string, state: Job['state'], by: number, limit: number) =>
  selectJobs(
    store,
    'FROM jobs WHERE target = ? AND state = ? AND dueAt <= ? ORDER BY dueAt, seq, n LIMIT ?',
    target,
    state,
    by,
    limit,
  );
