import { Refusal } from '../../core/errors.ts';
import { eventIdOf } from '../../core/ids.ts';
// What those who wait for a flow get: a sync caller, a sync link, an AI node.
import type { Reply } from '../../core/ingress/call.ts';
import { refusalReply } from '../../core/ingress/replies.ts';
import type { Answer } from '../../core/runs/state.ts';
import { SECOND_MS } from '../../core/units.ts';
import type { FlowEnd } from '../protocol.ts';
import { setColumns, summaryOf } from '../tables/arrivals.ts';
import { inMemory, type Database } from '../tables/database.ts';
import { firstRunOf, keptAnswer } from '../tables/runs.ts';
import { liveSettings, settingsOf } from '../tables/settings.ts';

const waiters = inMemory(() => new Map<number, Set<() => void>>());

/** Each reads the answer once the transaction has ended. */
export function wakeWaiters(db: Database, seq: number) {
  for (const wake of waiters(db).get(seq) ?? []) wake();
}

/** Null while the event's flow has not ended. */
export function flowEndOf(db: Database, seq: number): FlowEnd | null {
  const run = firstRunOf(db, seq);
  if (!run) return { error: null, result: null };
  const { flowEnded, error, result } = run.state;
  if (run.status === 'cancelled') return { error: 'the run was cancelled', result: null };
  return flowEnded || run.status !== 'pending' ? { error, result } : null;
}

/** Null if the flow has ended without an answer, and undefined while one may still come. */
function answerOf(db: Database, seq: number): Answer | null | undefined {
  const kept = keptAnswer(db, seq);
  if (kept) return kept;
  const end = flowEndOf(db, seq);
  if (!end) return undefined;
  // Another node's error may quote the reply of an internal service, which is not for the sender.
  return end.error === null ? null : { error: 'A step before the answer went wrong; the run has the reason.' };
}

async function answerWithin(db: Database, seq: number, waitMs: number) {
  const waiting = waiters(db).get(seq) ?? new Set();
  let answer = answerOf(db, seq);
  if (answer !== undefined) return answer;

  let wake = () => {};
  let timedOut = false;
  const waiter = () => wake();
  // Not `AbortSignal.timeout`, which cannot be cleared: a ledger is billed for as long as it has a timer.
  const timer = setTimeout(() => {
    timedOut = true;
    wake();
  }, waitMs);
  waiters(db).set(seq, waiting.add(waiter));
  try {
    while (answer === undefined && !timedOut && liveSettings(db)) {
      await new Promise<void>((resolve) => (wake = resolve));
      if (liveSettings(db)) answer = answerOf(db, seq);
    }
  } finally {
    clearTimeout(timer);
    waiting.delete(waiter);
    if (waiting.size === 0) waiters(db).delete(seq);
  }
  return answer;
}

/** Holds a sync call, and enters its reply in the call history. Null means the usual reply. */
export async function awaitReply(
  db: Database,
  seq: number,
  callSeq: number,
  waitSeconds: number,
): Promise<Reply | null> {
  const eventId = eventIdOf(settingsOf(db).ledger, seq);
  const requestId = summaryOf(db, callSeq)?.requestId ?? '';
  const answer = await answerWithin(db, seq, waitSeconds * SECOND_MS);
  if (answer === null) return null;
  const refused = (code: 'flow_failed' | 'flow_timeout', rest: string) =>
    refusalReply(new Refusal(code, `The event ${eventId} is stored, ${rest}`), requestId);
  let reply: Reply;
  if (!answer) reply = refused('flow_timeout', `and its flow goes on. It gave no answer in ${waitSeconds} s.`);
  else reply = 'error' in answer ? refused('flow_failed', `but its flow failed. ${answer.error}`) : answer;
  if (liveSettings(db)) setColumns(db, callSeq, { reply: JSON.stringify(reply) });
  return reply;
}
