// An exact sliding minute. The accepted calls themselves are its record, so it writes nothing.
import { stampAt, timeOfStamp } from '../../core/ids.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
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

/** Takes a place in the window, or says in how many seconds there will be one. */
export function secondsUntilRoom(store: Store, limit: number, now: number): number {
  if (limit === 0) {
    delete window(store).times;
    return 0;
  }
  const times = acceptedTimes(store, now);
  const blocking = times.at(-limit);
  if (blocking !== undefined) return Math.ceil((blocking + MINUTE_MS - now) / SECOND_MS);
  times.push(now);
  return 0;
}
