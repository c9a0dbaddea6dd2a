// An exact sliding minute. The accepted calls themselves are its record, so it writes nothing.
import { stampAt, timeOfStamp } from '../../core/ids.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { count } from '../counts.ts';
import { settingsOf } from '../settings.ts';
import { mirror, type Store } from '../store.ts';

const window = mirror((): { times?: number[] } => ({}));

function acceptedTimes(store: Store, now: number): number[] {
  const query = "SELECT seq FROM arrivals WHERE seq >= ? AND outcome = 'accepted' ORDER BY seq";
  const load = () => store.all<{ seq: number }>(query, stampAt(now - MINUTE_MS)).map(({ seq }) => timeOfStamp(seq));
  const times = (window(store).times ??= load());
  const live = times.findIndex((time) => time > now - MINUTE_MS);
  times.splice(0, live === -1 ? times.length : live);
  return times;
}

/** In how many seconds there will be a place in the window. 0 if there is one now. */
function secondsUntilRoom(store: Store, limit: number, now: number): number {
  if (limit === 0) return 0;
  const times = acceptedTimes(store, now);
  const blocking = times.at(-limit);
  return blocking === undefined ? 0 : Math.ceil((blocking + MINUTE_MS - now) / SECOND_MS);
}

/** Counts a call that the limit turns away, and gives its answer. */
export function refuseOverRate(store: Store, now: number) {
  const retryAfterSeconds = secondsUntilRoom(store, settingsOf(store).webhook.rateLimitPerMinute, now);
  if (retryAfterSeconds === 0) return undefined;
  count(store, { rateLimited: 1 }, now);
  return { status: 'rate_limited', retryAfterSeconds } as const;
}

/** Follows `refuseOverRate`, which has loaded the window. */
export function takePlace(store: Store, now: number) {
  if (settingsOf(store).webhook.rateLimitPerMinute === 0) delete window(store).times;
  else window(store).times?.push(now);
}
