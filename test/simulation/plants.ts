// Bugs that the simulation must catch. They exist only in its bundle, where each waits behind a switch.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';
import type { PromiseName } from './inside/promises.ts';

/** `right` is an expression that occurs once in the file, and `wrong` takes its place. Some show only once the faults stop. */
type Plant = [bug: string, breaks: PromiseName, file: string, right: string, wrong: string, shows?: 'afterwards'];

// prettier-ignore
export const plants: Plant[] = [
  ['a body in R2 is not entered as in use', 'stored', 'bodies.ts', "store.put('objects', { key: body.key, discarded: 0 })", 'discardBody(store, body)'],
  ['a body passes through text', 'bytes', 'bodies.ts', "body && 'bytes' in body ? body.bytes : null", "body?.bytes ? new TextEncoder().encode(new TextDecoder().decode(body.bytes)) : null"],
  ['a frozen body is rendered again', 'bytes', 'jobs/grant.ts', '(frozenBodyOf(store, job) ?? null)', 'null'],
  ['dedup ignores the fingerprint', 'repeats', 'intake/dedup.ts', "'SELECT seq FROM dedup WHERE key = ? AND fingerprint IS ? AND claimedAt > ?'", "'SELECT seq FROM dedup WHERE key = ?1 AND claimedAt > ?3'"],
  ['a resent request is taken for new', 'repeats', 'intake/accept.ts', 'answerGivenBefore(store, arrival.requestId, now)', 'undefined'],
  ['the rate limit is one too high', 'rateLimit', 'intake/rate-window.ts', 'times.at(-limit)', 'times.at(-limit - 1)'],
  ['a crash empties the rate window', 'rateLimit', 'intake/rate-window.ts', 'load()', '[]'],
  ['a line lets its last job go first', 'order', 'jobs/table.ts', '`${IN_LINE} ORDER BY seq, n LIMIT 1`', '`${IN_LINE} ORDER BY seq DESC LIMIT 1`'],
  ['a new event passes its line', 'order', 'jobs/create.ts', 'firstInLine(store, job.target, job.line)', 'false'],
  ['concurrency is one too high', 'pacing', 'jobs/gate.ts', 'maxConcurrency - leasedJobs(store, id).size', 'maxConcurrency + 1 - leasedJobs(store, id).size'],
  ['attempts go at twice the rate', 'pacing', 'jobs/gate.ts', 'startsAt + SECOND_MS / ratePerSecond', 'startsAt + 500 / ratePerSecond'],
  ['Retry-After is ignored', 'pacing', 'jobs/settle.ts', 'Math.min(waitSeconds, deliveryLimits.retryAfterSeconds)', '0'],
  ['a lease expires early', 'leases', 'jobs/settle.ts', 'lostJobs(store, destination.id, now, stoppedAt)', 'lostJobs(store, destination.id, now + 5000, 0)'],
  ['a lost attempt leaves no record', 'attempts', 'jobs/settle.ts', 'recordAttempt(store, leased, lease, [noTry(destination.url, LOST)])', '{ attempts: lease.number }'],
  ['a late failure counts as delivered', 'outcome', 'jobs/settle.ts', '!undecided || !succeeded(last)', '!undecided'],
  ['one failure spends every retry', 'outcome', 'jobs/settle.ts', 'job.retriesSpent + 1', '20'],
  ['a line stays parked', 'outcome', 'jobs/table.ts', "job.state === 'parked' ? undefined : firstInLine(store, job.target, job.line)", 'undefined', 'afterwards'],
  ['destinations share one count of attempts under way', 'isolation', 'jobs/gate.ts', 'Number(probing)', `store.number("SELECT count(*) FROM jobs WHERE state = 'leased'")`, 'afterwards'],
  ['the alarm forgets the jobs', 'alarm', 'jobs/wakeups.ts', 'Math.min(lookAt, earliestExpiry(store, id), nextStartAt <= now ? sendWakeup(store, now) : nextStartAt)', 'Infinity', 'afterwards'],
  ['old settings replace new ones', 'settings', 'configure.ts', 'before.version >= snapshot.version', 'before.version === snapshot.version'],
  ['a failed transaction is not rolled back', 'removal', 'store.ts', 'this.storage.transactionSync(work)', 'this.storage.transactionSync(() => { try { const result = work(); return () => result; } catch (error) { return () => { throw error; }; } })()'],
  ['a former runner saves a run', 'leases', 'runs/progress.ts', 'job?.token === ticket.token', 'job !== undefined'],
  ['deliveries do not wait for a verdict', 'runs', 'intake/work.ts', 'settingsOf(store).flow?.holdsDestinations', 'false'],
  ['a change during a log write is forgotten', 'log', 'changes.ts', 'store.run(query, JSON.stringify(seqs), stamp)', 'store.run(query, JSON.stringify(seqs), 9e15)', 'afterwards'],
  ['sealed settings reach the log', 'secrets', 'chores/log-rows.ts', 'shownRuns[0]?.correlationId ?? null', `store.first("SELECT value FROM state WHERE name = 'settings'").value`],
  ['retention does not wait for the outcome', 'removal', 'chores/retention.ts', "end >= now - periodMs(store) || hasJobs(store, row.seq)", 'false'],
  ['a first attempt is forgotten with the memory', 'outcome', 'jobs/table.ts', 'pendingFirstAttempts(store, Math.max(logged, firstAttemptsAfter))', '[]'],
  ['an event is logged while its job has no row', 'log', 'chores/outbox.ts', 'saveJob(store, job)', 'undefined', 'afterwards'],
  ['a release is not counted', 'counts', 'intake/release.ts', 'count(store, countsOfAccepted(admission), now)', 'undefined', 'afterwards'],
  ['a slow rate is forgotten with the memory', 'pacing', 'jobs/gate.ts', 'stateOf(store, id).nextRateSlot ?? 0', '0'],
];

export const planting: Plugin = {
  name: 'planting',
  setup(build) {
    const sources = new Map<string, string>();
    for (const [bug, , file, right, wrong] of plants) {
      const path = resolve('durable-objects', file);
      const parts = (sources.get(path) ?? readFileSync(path, 'utf8')).split(right);
      if (parts.length !== 2) throw new Error(`To plant "${bug}", ${file} must hold this once: ${right}`);
      sources.set(path, parts.join(`(globalThis.planted === ${JSON.stringify(bug)} ? (${wrong}) : (${right}))`));
    }
    build.onLoad({ filter: /durable-objects/ }, ({ path }) =>
      sources.has(path) ? { contents: sources.get(path), loader: 'ts' } : undefined,
    );
  },
};
