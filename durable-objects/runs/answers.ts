// What those who wait for a flow get: a sync caller, a sync link, an AI node.
import type { Reply } from '../../core/call.ts';
import { Refusal } from '../../core/errors.ts';
import { type DeliveryRef, eventIdOf } from '../../core/ids.ts';
import { refusalReply } from '../../core/replies.ts';
import type { Answer } from '../../core/runs/state.ts';
import { SECOND_MS } from '../../core/units.ts';
import { summaryOf } from '../arrivals.ts';
import type { FlowEnd } from '../protocol.ts';
import { liveSettings, settingsOf } from '../settings.ts';
import { note, type Store } from '../store.ts';
import { firstRunOf } from './table.ts';

const waiters = note(() => new Map<number, Set<() => void>>());

/** Each reads the answer once the transaction has ended. */
export function wakeWaiters(store: Store, seq: number) {
  for (const wake of waiters(store).get(seq) ?? []) wake();
}

export const keepAnswer = (store: Store, { seq, n }: DeliveryRef, answer: Answer) =>
  store.update('runs', { seq, n }, { answer: JSON.stringify(answer) });

/** Null while the event's flow has not ended. */
export function flowEndOf(store: Store, seq: number): FlowEnd | null {
  const run = firstRunOf(store, seq);
  if (!run) return { error: null, result: null };
  const { flowEnded, error, result } = run.state;
  if (run.status === 'cancelled') return { error: 'the run was cancelled', result: null };
  return flowEnded || run.status !== 'pending' ? { error, result } : null;
}

/** Null if the flow has ended without an answer, and undefined while one may still come. */
function answerOf(store: Store, seq: number): Answer | null | undefined {
  const query = "SELECT answer FROM runs WHERE seq = ? AND trigger IN ('initial', 'test') AND answer IS NOT NULL";
  const kept = store.first<{ answer: string }>(query, seq);
  if (kept) return JSON.parse(kept.answer) as Answer;
  const end = flowEndOf(store, seq);
  if (!end) return undefined;
  // Another node's error may quote the reply of an internal service, which is not for the sender.
  return end.error === null ? null : { error: 'A step before the answer went wrong; the run has the reason.' };
}

async function answerWithin(store: Store, seq: number, waitMs: number) {
  const waiting = waiters(store).get(seq) ?? new Set();
  let answer = answerOf(store, seq);
  if (answer !== undefined) return answer;

  let wake = () => {};
  let timedOut = false;
  const waiter = () => wake();
  // Not `AbortSignal.timeout`, which cannot be cleared: a ledger is billed for as long as it has a timer.
  const timer = setTimeout(() => {
    timedOut = true;
    wake();
  }, waitMs);
  waiters(store).set(seq, waiting.add(waiter));
  try {
    while (answer === undefined && !timedOut && liveSettings(store)) {
      await new Promise<void>((resolve) => (wake = resolve));
      if (liveSettings(store)) answer = answerOf(store, seq);
    }
  } finally {
    clearTimeout(timer);
    waiting.delete(waiter);
    if (waiting.size === 0) waiters(store).delete(seq);
  }
  return answer;
}

/** Holds a sync call, and enters its reply in the call history. Null means the usual reply. */
export async function awaitReply(
  store: Store,
  seq: number,
  callSeq: number,
  waitSeconds: number,
): Promise<Reply | null> {
  const eventId = eventIdOf(settingsOf(store).ledger, seq);
  const requestId = summaryOf(store, callSeq)?.requestId ?? '';
  const answer = await answerWithin(store, seq, waitSeconds * SECOND_MS);
  if (answer === null) return null;
  const refused = (code: 'flow_failed' | 'flow_timeout', rest: string) =>
    refusalReply(new Refusal(code, `The event ${eventId} is stored, ${rest}`), requestId);
  let reply: Reply;
  if (!answer) reply = refused('flow_timeout', `and its flow goes on. It gave no answer in ${waitSeconds} s.`);
  else reply = 'error' in answer ? refused('flow_failed', `but its flow failed. ${answer.error}`) : answer;
  if (liveSettings(store)) store.update('arrivals', { seq: callSeq }, { reply: JSON.stringify(reply) });
  return reply;
}
