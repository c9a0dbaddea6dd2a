import { DurableObject } from 'cloudflare:workers';
import type { CallOutcome } from '../core/api/call.ts';
import type { DeliveryStatus } from '../core/api/delivery.ts';
import type { ListenerReply } from '../core/api/listen.ts';
import type { Dedup } from '../core/dedup.ts';
import type { DeliveryRef } from '../core/ids.ts';
import type { Snapshot } from '../core/ledger-settings.ts';
import type { Route } from '../core/routing.ts';
import type { RunProgress } from '../core/runs/state.ts';
import { SECOND_MS } from '../core/units.ts';
import { Alarm } from './alarm.ts';
import { readArrival } from './arrivals.ts';
import { attemptsOf } from './attempts.ts';
import { catchUpLog } from './chores/outbox.ts';
import { configure } from './configure.ts';
import type { DeliveryRow } from './deliveries.ts';
import { eraseEvent } from './erase.ts';
import { accept, closing } from './intake/accept.ts';
import { countShed, keepCall } from './intake/kept-calls.ts';
import { refuseOverRate } from './intake/rate-window.ts';
import { previewRepeats, release } from './intake/release.ts';
import { anyJobDue, claim } from './jobs/claim.ts';
import { freeze } from './jobs/grant.ts';
import { settle } from './jobs/hand-over.ts';
import { resetCircuit, resume, tryAgainNow } from './jobs/health.ts';
import { applyToMany, deliveryActions, replay, type Unchanged } from './jobs/resend.ts';
import { noteClaim, runnersWanted } from './jobs/wakeups.ts';
import { latestCursor, placeReleased } from './listen/cursor.ts';
import { recordReply, repliesTo } from './listen/replies.ts';
import { ListenerSockets } from './listen/sockets.ts';
import { flowsWithKeys, maskAttempts, maskFlowKeys, type TemplateTokens } from './old-secrets.ts';
import type {
  Admission,
  Capacity,
  FrozenBody,
  HeldAs,
  AcceptOptions,
  Arrival,
  Settlement,
  ShedCounts,
  Stale,
  Ticket,
  Unaccepted,
} from './protocol.ts';
import { keptSeqs, listCalls, viewCall } from './reads/calls.ts';
import { deliveryBody, viewDelivery, viewEvent, visibleDelivery } from './reads/events.ts';
import { readFirstRun, readRun } from './reads/runs.ts';
import { scanBodies } from './reads/search.ts';
import { ledgerStatus, undelivered, unfinishedRuns } from './reads/status.ts';
import { reseal, type SealedCall, sealedUnderOtherKey } from './resealing.ts';
import { nudgeRun, resumeRun, stopRun } from './runs/actions.ts';
import { awaitReply, flowEndOf } from './runs/answers.ts';
import { firingCounts, spendOnDescendant } from './runs/descendants.ts';
import { checkpoint } from './runs/progress.ts';
import { flowAt } from './runs/versions.ts';
import { liveSettings, settingsOf, staleAt } from './settings.ts';
import { type LedgerEnv, Store } from './store.ts';

/** One webhook's record and schedule. Each method is one transaction over the modules beside this file. */
export class Ledger extends DurableObject<LedgerEnv> {
  readonly #store = new Store(this.ctx.storage, this.env, () => this.#listeners.announce());
  readonly #alarm = new Alarm(this.#store, this.ctx);
  readonly #listeners = new ListenerSockets(this.ctx);

  /** Gives nothing if the webhook does not exist. */
  #read<T>(work: (store: Store, now: number) => T): T | undefined {
    if (!liveSettings(this.#store)) return undefined;
    return work(this.#store, Date.now());
  }

  #write<T>(work: (store: Store, now: number) => T): T | undefined {
    return this.#read((store, now) => {
      try {
        return store.transaction(() => work(store, now));
      } finally {
        this.#alarm.afterWrite(now);
      }
    });
  }

  /** For what the Worker decided under its copy of the settings. */
  #writeUnder<T>(version: number, work: (store: Store, now: number) => T): T | Stale {
    const stale = staleAt(this.#store, version);
    return (this.#write((store, now) => stale ?? work(store, now)) ?? stale) as T | Stale;
  }

  /** A person who sends something again expects it to go now, also past an open circuit. */
  #viewResent(rows: DeliveryRow[], now: number) {
    return rows.flatMap((row) => {
      const current = visibleDelivery(this.#store, row);
      if (current?.status === 'pending') tryAgainNow(this.#store, row.destinationId, now);
      return current ? viewDelivery(this.#store, current, now) : [];
    });
  }

  override alarm() {
    this.#alarm.ring(Date.now());
  }

  /** Cron calls this for upkeep, and in case an alarm was lost. Leases from before `stoppedAt` are known to have lost their runners. */
  wake(stoppedAt = 0) {
    return this.ctx.storage.getAlarm().then((armedAt) => this.#alarm.wake(armedAt, Date.now(), stoppedAt));
  }

  configure(settings: Snapshot) {
    const now = Date.now();
    this.#store.migrate();
    this.#store.transaction(() => configure(this.#store, settings, now));
    this.#alarm.afterWrite(now);
    if ('deleted' in settings) this.#listeners.dismiss();
  }

  settings() {
    return liveSettings(this.#store);
  }

  /** Results that came along with another call. One that fails must not fail that call. */
  #settleOthers(settlements: Settlement[]) {
    for (const settlement of settlements) {
      try {
        this.#read((store, now) => store.transaction(() => settle(store, settlement, now)));
      } catch (error) {
        console.error('A job was not settled, and will run again.', error);
      }
    }
  }

  accept(version: number, arrival: Arrival, admission: Admission, options: AcceptOptions, others: Settlement[] = []) {
    this.#settleOthers(others);
    return this.#writeUnder(version, (store, now) => {
      const answer = accept(store, arrival, admission, options, now);
      return answer.status === 'accepted' ? { ...answer, jobsWait: anyJobDue(store, now) } : answer;
    });
  }

  /** Records a job's result, and hands its runner as many further jobs as it can take. */
  settle(settlement: Settlement, capacity: Capacity, others: Settlement[] = []) {
    this.#settleOthers(others);
    const leases = this.#write((store, now) => {
      settle(store, settlement, now);
      return claim(store, capacity, now);
    });
    return leases ?? [];
  }

  /** With no call, it only confirms the settings. */
  keep(version: number, call: Unaccepted | null) {
    return this.#writeUnder(version, (store, now) => {
      const kept: ReturnType<typeof keepCall> = call ? keepCall(store, call, now) : { seq: null };
      return { status: 'kept' as const, ...kept };
    });
  }

  /** Lets the Worker turn a call away before costly work. It takes no place in the window. */
  checkRate(version: number) {
    return this.#writeUnder(version, refuseOverRate);
  }

  countShed(counts: ShedCounts) {
    this.#write((store, now) => countShed(store, counts, now));
  }

  previewRepeats(calls: { seq: number; dedup: Dedup | null }[], page: { first: boolean; last: boolean }) {
    return this.#read((store, now) => previewRepeats(store, calls, page, now));
  }

  release(version: number, seq: number, held: HeldAs, admission: Admission) {
    return this.#writeUnder(version, (store, now) => {
      const result = release(store, seq, held, admission, now);
      if (result.status === 'released') placeReleased(store, seq, now);
      return result;
    });
  }

  runnersWanted() {
    return this.#write(runnersWanted);
  }

  claim(capacity: Capacity) {
    const leases = this.#write((store, now) => {
      noteClaim(store);
      return claim(store, capacity, now);
    });
    return leases ?? [];
  }

  freeze(ticket: Ticket, frozen: FrozenBody | 'event') {
    return this.#write((store, now) => freeze(store, ticket, frozen, now));
  }

  replay(version: number, seq: number, routes: Route[], options: { runFlow: boolean; bulkId?: string }) {
    return this.#writeUnder(version, (store, now) => {
      const rows = replay(store, seq, routes, options, now);
      if (typeof rows === 'string') return { status: 'unchanged' as const, why: rows };
      return { status: 'replayed' as const, deliveries: options.bulkId ? [] : this.#viewResent(rows, now) };
    });
  }

  act(action: keyof typeof deliveryActions, ref: DeliveryRef) {
    return this.#write((store, now) => {
      const row: DeliveryRow | Unchanged = deliveryActions[action](store, ref, null, now);
      return typeof row === 'string' ? row : this.#viewResent([row], now)[0];
    });
  }

  actInBulk(action: keyof typeof deliveryActions, refs: DeliveryRef[], statuses: DeliveryStatus[], bulkId: string) {
    return this.#write((store, now) => applyToMany(store, action, refs, statuses, bulkId, now));
  }

  flow(key: number) {
    return this.#read((store) => flowAt(store, key));
  }

  checkpoint(ticket: Ticket, progress: RunProgress, leaseMs: number) {
    return this.#write((store, now) => checkpoint(store, ticket, progress, leaseMs, now));
  }

  async awaitReply(seq: number, callSeq: number, waitSeconds: number) {
    return this.#read((store) => awaitReply(store, seq, callSeq, waitSeconds));
  }

  flowEnd(seq: number) {
    return this.#read((store) => flowEndOf(store, seq));
  }

  nudgeRun(ref: DeliveryRef) {
    this.#write((store, now) => nudgeRun(store, ref, now));
  }

  spendOnDescendant(seq: number, key: string) {
    return this.#write((store) => spendOnDescendant(store, seq, key));
  }

  firingCounts() {
    return this.#read(firingCounts.get);
  }

  /** Gives how many were resumed. `requestId` makes a repeat of the same request recognisable. */
  resumeRuns(refs: DeliveryRef[], latestFlow: boolean, requestId: string) {
    return this.#write((store, now) => refs.filter((ref) => resumeRun(store, ref, latestFlow, requestId, now)).length);
  }

  stopRun(ref: DeliveryRef) {
    return this.#write((store, now) => stopRun(store, ref, now));
  }

  run(ref: DeliveryRef, after: number, nodeId: string | null) {
    return this.#read((store, now) => readRun(store, ref, after, nodeId, now));
  }

  firstRun(seq: number) {
    return this.#read((store) => readFirstRun(store, seq));
  }

  erase(seq: number) {
    return this.#write((store, now) => eraseEvent(store, seq, now));
  }

  resetCircuit(destinationId: string) {
    this.#write((store, now) => resetCircuit(store, destinationId, now));
  }

  resume(destinationId: string) {
    this.#write((store, now) => resume(store, destinationId, now));
  }

  /** Counts what a deletion would lose. If that is nothing, no event gets in until the new settings do. */
  prepareToDelete(destinationId?: string) {
    return this.#read((store, now) => {
      const ids = destinationId ? [destinationId] : settingsOf(store).destinations.map(({ id }) => id);
      const counts = [...ids.map((id) => undelivered(store, id)), ...(destinationId ? [] : [unfinishedRuns(store)])];
      const pending = counts.reduce((total, { backlog }) => total + backlog, 0);
      const failed = counts.reduce((total, { deadLetters }) => total + deadLetters, 0);
      if (pending + failed === 0) closing(store).until = now + 5 * SECOND_MS;
      return { pending, failed };
    });
  }

  /** Lets a list that is read from the log show what this ledger already knows. */
  async catchUpLog() {
    await this.#read(catchUpLog);
  }

  status() {
    return this.#read(ledgerStatus);
  }

  arrival(seq: number) {
    return this.#read((store) => readArrival(store, seq));
  }

  event(seq: number) {
    return this.#read((store, now) => viewEvent(store, seq, now));
  }

  delivery(ref: DeliveryRef) {
    return this.#read((store, now) => {
      const row = visibleDelivery(store, ref);
      return row && viewDelivery(store, row, now);
    });
  }

  deliveryBody(ref: DeliveryRef) {
    return this.#read((store) => deliveryBody(store, ref));
  }

  attempts(ref: DeliveryRef, limit: number, below?: number) {
    return this.#read((store) => visibleDelivery(store, ref) && attemptsOf(store, ref, limit, below));
  }

  calls(outcomes: readonly CallOutcome[], below: number, limit: number) {
    return this.#read((store) => listCalls(store, outcomes, below, limit));
  }

  call(seq: number) {
    return this.#read((store) => viewCall(store, seq));
  }

  keptSeqs(after: number, limit: number) {
    return this.#read((store) => keptSeqs(store, after, limit));
  }

  /** Calls whose sealed credentials are not under the key with this prefix. */
  sealedCalls(prefix: string, limit: number) {
    return this.#read((store) => sealedUnderOtherKey(store, prefix, limit));
  }

  resealCalls(calls: SealedCall[]) {
    this.#write((store) => reseal(store, calls));
  }

  flowsWithKeys() {
    return this.#read(flowsWithKeys);
  }

  maskFlowKeys(key: number) {
    this.#write((store) => maskFlowKeys(store, key));
  }

  maskAttempts(after: DeliveryRef, templateTokens: TemplateTokens) {
    return this.#write((store) => maskAttempts(store, after, templateTokens));
  }

  scan(seqs: number[], text: string) {
    return this.#read((store) => scanBodies(store, seqs, text));
  }

  /** Opens a listener's socket, which RPC cannot carry. */
  override fetch(request: Request) {
    return this.#read((_, now) => this.#listeners.accept(request, now)) ?? new Response(null, { status: 404 });
  }

  /** A listener only pings, and pings do not come here. */
  override webSocketMessage(socket: WebSocket) {
    socket.close();
  }

  override webSocketClose(socket: WebSocket) {
    socket.close();
  }

  listeners() {
    return this.#read((_, now) => this.#listeners.present(now));
  }

  dismissListener(tag: string) {
    this.#listeners.dismiss(tag);
  }

  latestCursor() {
    return this.#read(latestCursor);
  }

  readAsListener(tag: string, cursor: number) {
    return this.#read((store) => {
      return { ...this.#listeners.read(store, tag, cursor), settingsVersion: settingsOf(store).version };
    });
  }

  recordListenerReply(seq: number, tag: string, reply: ListenerReply) {
    return this.#write((store, now) => recordReply(store, seq, tag, reply, now));
  }

  listenerReplies(seq: number) {
    return this.#read((store) => repliesTo(store, seq));
  }
}
