// A queue message only says "this ledger has due work". Losing or repeating one costs time and nothing else.
import { runnerLimits } from '../../core/limits.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { inMemory, type Database } from '../tables/database.ts';
import { countDue, earliestExpiry, leasedJobs } from '../tables/jobs.ts';
import { settingsOf } from '../tables/settings.ts';
import { targetsOf } from './claim.ts';

const FIRST_RESEND_MS = 3 * SECOND_MS;

/** One message is out at a time. The next may go once the runners that it started have all claimed their jobs. */
const wakeup = inMemory(() => ({ resendAt: 0, unanswered: 0, runnersStarting: 0 }));

function sendWakeup(db: Database, now: number): number {
  const state = wakeup(db);
  if (now < state.resendAt) return state.resendAt;
  db.env.WORK_QUEUE.send({ ledger: settingsOf(db).ledger }).catch((error: unknown) =>
    console.error('A queue refused a message; it will be sent again.', error),
  );
  state.resendAt = now + Math.min(FIRST_RESEND_MS * 2 ** state.unanswered++, MINUTE_MS);
  return state.resendAt;
}

/** Answers the consumer of that message. `busy` is a guess at how many runners are working already. */
export function runnersWanted(db: Database, now: number) {
  let [due, leased] = [0, 0];
  for (const { id, nextStartAt, freeSlots } of targetsOf(db, now)) {
    if (nextStartAt <= now) due += Math.max(1, countDue(db, id, now, freeSlots));
    leased += leasedJobs(db, id).size;
  }
  const wanted = Math.ceil(due / runnerLimits.connections);
  Object.assign(wakeup(db), { runnersStarting: wanted, resendAt: wanted > 0 ? now + FIRST_RESEND_MS : 0 });
  if (wanted === 0) wakeup(db).unanswered = 0;
  return { wanted, busy: Math.floor(leased / runnerLimits.connections) };
}

export function noteClaim(db: Database) {
  const state = wakeup(db);
  if (state.runnersStarting > 0 && --state.runnersStarting === 0) Object.assign(state, { resendAt: 0, unanswered: 0 });
}

/** Asks for runners if a job can start now. Gives the time at which the jobs next need a look. */
export function wakeRunners(db: Database, now: number): number {
  let lookAt = Infinity;
  for (const { id, nextStartAt } of targetsOf(db, now)) {
    lookAt = Math.min(lookAt, earliestExpiry(db, id), nextStartAt <= now ? sendWakeup(db, now) : nextStartAt);
  }
  return lookAt;
}
