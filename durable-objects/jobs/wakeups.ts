// A queue message only says "this ledger has due work". Losing or repeating one costs time and nothing else.
import { runnerLimits } from '../../core/limits.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { settingsOf } from '../settings.ts';
import { note, type Store } from '../store.ts';
import { targetsOf } from './claim.ts';
import { countDue, earliestExpiry, leasedJobs } from './table.ts';

const FIRST_RESEND_MS = 3 * SECOND_MS;

/** One message is out at a time. The next may go once the runners that it started have all claimed their jobs. */
const wakeup = note(() => ({ resendAt: 0, unanswered: 0, runnersStarting: 0 }));

function sendWakeup(store: Store, now: number): number {
  const state = wakeup(store);
  if (now < state.resendAt) return state.resendAt;
  store.env.WORK_QUEUE.send({ ledger: settingsOf(store).ledger }).catch((error: unknown) =>
    console.error('A queue refused a message; it will be sent again.', error),
  );
  state.resendAt = now + Math.min(FIRST_RESEND_MS * 2 ** state.unanswered++, MINUTE_MS);
  return state.resendAt;
}

/** Answers the consumer of that message. `busy` is a guess at how many runners are working already. */
export function runnersWanted(store: Store, now: number) {
  let [due, leased] = [0, 0];
  for (const { id, nextStartAt, freeSlots } of targetsOf(store, now)) {
    if (nextStartAt <= now) due += Math.max(1, countDue(store, id, now, freeSlots));
    leased += leasedJobs(store, id).size;
  }
  const wanted = Math.ceil(due / runnerLimits.connections);
  Object.assign(wakeup(store), { runnersStarting: wanted, resendAt: wanted > 0 ? now + FIRST_RESEND_MS : 0 });
  if (wanted === 0) wakeup(store).unanswered = 0;
  return { wanted, busy: Math.floor(leased / runnerLimits.connections) };
}

export function noteClaim(store: Store) {
  const state = wakeup(store);
  if (state.runnersStarting > 0 && --state.runnersStarting === 0) Object.assign(state, { resendAt: 0, unanswered: 0 });
}

/** Asks for runners if a job can start now. Gives the time at which the jobs next need a look. */
export function wakeRunners(store: Store, now: number): number {
  let lookAt = Infinity;
  for (const { id, nextStartAt } of targetsOf(store, now)) {
    lookAt = Math.min(lookAt, earliestExpiry(store, id), nextStartAt <= now ? sendWakeup(store, now) : nextStartAt);
  }
  return lookAt;
}
