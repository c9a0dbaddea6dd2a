// An exact sliding minute. The accepted calls themselves are its record, so it writes nothing.
import { stampAt, timeOfStamp } from '../../core/ids.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { acceptedSeqs } from '../tables/calls.ts';
import { count } from '../tables/counts.ts';
import { cached, type Database } from '../tables/database.ts';
import { settingsOf } from '../tables/settings.ts';

const window = cached((): { times?: number[] } => ({}));

function acceptedTimes(db: Database, now: number): number[] {
  const load = () => acceptedSeqs(db, stampAt(now - MINUTE_MS)).map(timeOfStamp);
  const times = (window(db).times ??= load());
  const live = times.findIndex((time) => time > now - MINUTE_MS);
  times.splice(0, live === -1 ? times.length : live);
  return times;
}

/** In how many seconds there will be a place in the window. 0 if there is one now. */
function secondsUntilRoom(db: Database, limit: number, now: number): number {
  if (limit === 0) return 0;
  const times = acceptedTimes(db, now);
  const blocking = times.at(-limit);
  return blocking === undefined ? 0 : Math.ceil((blocking + MINUTE_MS - now) / SECOND_MS);
}

/** Counts a call that the limit turns away, and gives its answer. */
export function refuseOverRate(db: Database, now: number) {
  const retryAfterSeconds = secondsUntilRoom(db, settingsOf(db).webhook.rateLimitPerMinute, now);
  if (retryAfterSeconds === 0) return undefined;
  count(db, { rateLimited: 1 }, now);
  return { status: 'rate_limited', retryAfterSeconds } as const;
}

/** Follows `refuseOverRate`, which has loaded the window. */
export function takePlace(db: Database, now: number) {
  if (settingsOf(db).webhook.rateLimitPerMinute === 0) delete window(db).times;
  else window(db).times?.push(now);
}
