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
  leasedAt?: number;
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

/** Caches each target's leased jobs and the time of its next job. Saves two queries for each event. */
const caches = mirror(() => new Map<string, { leased: Map<string, Job>; earliestDue?: number }>());

const keyOf = ({ seq, n }: DeliveryRef) => `${seq}/${n}`;

function cacheOf(store: Store, target: string) {
  let cache = caches(store).get(target);
  if (!cache) {
    const leased = selectJobs(store, "FROM jobs WHERE target = ? AND state = 'leased'", target);
    cache = { leased: new Map(leased.map((job) => [keyOf(job), job])) };
    caches(store).set(target, cache);
  }
  return cache;
}

/** A waiting job that has been tried is stored as `retrying`, so that the index finds retries ahead of a backlog. */
const WAITING_STATES = ['retrying', 'waiting'];
const IS_WAITING = "state IN ('retrying', 'waiting')";

/** Leased jobs that have no row yet; see unwritten.ts. */
const unwritten = mirror(() => new Map<string, Job>());

export const unwrittenJobs = (store: Store) => [...unwritten(store).values()];

export function keepUnwritten(store: Store, job: Job) {
  unwritten(store).set(keyOf(job), job);
  cacheOf(store, job.target).leased.set(keyOf(job), job);
}

export function saveJob(store: Store, job: Job) {
  const { seq, n, target, state, dueAt, line, createdAt, triedAt, notBefore, ...progress } = job;
  const stored = state === 'waiting' && triedAt > 0 ? 'retrying' : state;
  const columns = { seq, n, target, state: stored, dueAt, line, createdAt, triedAt, notBefore };
  store.put('jobs', { ...columns, progress: JSON.stringify(progress) });
  unwritten(store).delete(keyOf(job));
  const cache = cacheOf(store, target);
  if (state === 'leased') cache.leased.set(keyOf(job), job);
  else cache.leased.delete(keyOf(job));
  cache.earliestDue = undefined;
}

/** `rest` is the query from `FROM` on. */
export function selectJobs(store: Store, rest: string, ...bindings: (string | number)[]): Job[] {
  return store.all<Columns & { progress: string }>(`SELECT * ${rest}`, ...bindings).map(({ progress, ...columns }) => {
    const state = WAITING_STATES.includes(columns.state) ? 'waiting' : columns.state;
    return { ...columns, state, ...(JSON.parse(progress) as Progress) };
  });
}

export function jobAt(store: Store, ref: DeliveryRef): Job | undefined {
  for (const { leased } of caches(store).values()) {
    const job = leased.get(keyOf(ref));
    if (job) return job;
  }
  return selectJobs(store, 'FROM jobs WHERE seq = ? AND n = ?', ref.seq, ref.n)[0];
}

const IN_LINE = 'FROM jobs INDEXED BY jobs_in_line WHERE target = ? AND line = ?';

export const firstInLine = (store: Store, target: string, line: string | null): Job | undefined =>
  line === null ? undefined : selectJobs(store, `${IN_LINE} ORDER BY seq, n LIMIT 1`, target, line)[0];

export const lastInLine = (store: Store, target: string, line: string, skip = 0): Job | undefined =>
  selectJobs(store, `${IN_LINE} ORDER BY seq DESC, n DESC LIMIT 1 OFFSET ?`, target, line, skip)[0];

/** Adds a job, behind any others of its line. */
export function addJob(store: Store, job: Job) {
  saveJob(store, firstInLine(store, job.target, job.line) ? { ...job, state: 'parked' } : job);
}

/** Removes a job, and lets the next of its line go. */
export function endJob(store: Store, job: Job, now: number) {
  if (!unwritten(store).delete(keyOf(job))) store.run('DELETE FROM jobs WHERE seq = ? AND n = ?', job.seq, job.n);
  const cache = cacheOf(store, job.target);
  if (!cache.leased.delete(keyOf(job))) cache.earliestDue = undefined;
  const next = job.state === 'parked' ? undefined : firstInLine(store, job.target, job.line);
  if (next) saveJob(store, { ...next, state: 'waiting', dueAt: Math.max(next.dueAt, now) });
}

export function dropJobsOf(store: Store, target: string) {
  store.run('DELETE FROM jobs WHERE target = ?', target);
  caches(store).delete(target);
}

/** Infinity if no job waits. */
export function earliestDue(store: Store, target: string): number {
  const query = 'SELECT min(dueAt) FROM jobs WHERE target = ? AND state = ?';
  const earliest = (state: string) => store.value(query, target, state) ?? Infinity;
  return (cacheOf(store, target).earliestDue ??= Math.min(...WAITING_STATES.map(earliest)));
}

export const leasedJobs = (store: Store, target: string): ReadonlyMap<string, Job> => cacheOf(store, target).leased;

export function earliestExpiry(store: Store, target: string): number {
  let earliest = Infinity;
  for (const { dueAt } of leasedJobs(store, target).values()) earliest = Math.min(earliest, dueAt);
  return earliest;
}

/** Leases that have run out, and those granted before `stoppedAt`, whose runners are known to be gone. */
export const lostJobs = (store: Store, target: string, now: number, stoppedAt: number) =>
  [...leasedJobs(store, target).values()].filter(({ dueAt, leasedAt = 0 }) => dueAt <= now || leasedAt < stoppedAt);

/** Retries come first, so that they keep to their schedule behind any backlog. */
export function dueJobs(store: Store, target: string, now: number, limit: number): Job[] {
  const query = 'FROM jobs WHERE target = ? AND state = ? AND dueAt <= ? ORDER BY dueAt, seq, n LIMIT ?';
  const jobs: Job[] = [];
  for (const state of WAITING_STATES) {
    if (jobs.length < limit) jobs.push(...selectJobs(store, query, target, state, now, limit - jobs.length));
  }
  return jobs;
}

export const countDue = (store: Store, target: string, now: number, limit: number) =>
  store.number(
    `SELECT count(*) FROM (SELECT 1 FROM jobs WHERE target = ? AND ${IS_WAITING} AND dueAt <= ? LIMIT ?)`,
    target,
    now,
    limit,
  );

/** A probe picks from this many of the oldest, so that it never scans a whole backlog. */
export const PROBE_CANDIDATES = 500;

/** For probes, so that one event that always fails cannot be the only one tried. */
export function leastRecentlyTried(store: Store, target: string, dueBy: number, limit: number, now: number): Job[] {
  const query = `FROM (SELECT * FROM jobs WHERE target = ? AND state = ? AND dueAt <= ? ORDER BY dueAt LIMIT ?)
    WHERE notBefore <= ? ORDER BY triedAt, seq, n LIMIT ?`;
  return WAITING_STATES.flatMap((state) => selectJobs(store, query, target, state, dueBy, PROBE_CANDIDATES, now, limit))
    .toSorted((a, b) => a.triedAt - b.triedAt)
    .slice(0, limit);
}

/** Makes every waiting job due now, or at its `Retry-After`. A job is brought forward once, and remembers its turn. */
export function bringForward(store: Store, target: string, now: number) {
  const query = `UPDATE jobs SET progress = json_set(progress, '$.turnAt', dueAt), dueAt = max(?2, notBefore)
    WHERE target = ?1 AND ${IS_WAITING} AND dueAt > max(?2, notBefore) AND progress ->> 'turnAt' IS NULL`;
  store.run(query, target, now);
  cacheOf(store, target).earliestDue = undefined;
}
