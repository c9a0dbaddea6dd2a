// Queue messages only say "this ledger has due work". Losing or repeating one costs time and nothing else.
import { runnerLimits } from '../../core/limits.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { type Lane, laneQueues, lanes, type Wakeup } from '../protocol.ts';
import { nextRunAt, runLane, runRoom } from '../runs/leases.ts';
import { settingsOf } from '../settings.ts';
import { note, type Store } from '../store.ts';
import { circuitRoom, gateOf, laneOf, nextStartAt, room } from './gate.ts';
import { ALERTS, earliestDue, RUNS } from './table.ts';

/** More than one, since Cloudflare adds consumers only to a queue that has a backlog. */
const MOST_OUTSTANDING = 3;
const FIRST_RESEND_MS = 3 * SECOND_MS;

const perLane = <T>(make: () => T) => Object.fromEntries(lanes.map((lane) => [lane, make()])) as Record<Lane, T>;

const unclaimed = note(() => perLane(() => ({ messages: 0, resendAt: 0, resends: 0 })));

export function noteClaimed(store: Store, lane: Lane, messages: number) {
  const state = unclaimed(store)[lane];
  state.messages = Math.max(0, state.messages - messages);
  state.resends = 0;
}

function send(store: Store, lane: Lane, startable: number, now: number): number {
  const state = unclaimed(store)[lane];
  if (state.messages > 0 && now >= state.resendAt) Object.assign(state, { messages: 0, resends: state.resends + 1 });
  const wanted = state.resends > 0 ? 1 : Math.min(MOST_OUTSTANDING, Math.ceil(startable / runnerLimits.connections));
  if (wanted > state.messages) {
    const { ledger, webhook } = settingsOf(store);
    const body: Wakeup = { ledger, lane, priority: webhook.priority };
    // A send that fails is one more message that nobody claims.
    store.env[laneQueues[lane]]
      .sendBatch(Array.from({ length: wanted - state.messages }, () => ({ body })))
      .catch((error: unknown) => console.error('A queue refused a message; it will be sent again.', error));
    state.messages = wanted;
    state.resendAt = now + Math.min(FIRST_RESEND_MS * 2 ** state.resends, MINUTE_MS);
  }
  return state.resendAt;
}

/** Wakes runners for what can start now, and says when to look again. */
export function wakeRunners(store: Store, now: number): number {
  const startable = perLane(() => 0);
  const alertAt = earliestDue(store, ALERTS, 'waiting') ?? Infinity;
  if (alertAt <= now) startable.ordinary += 1;
  const times = [alertAt];

  const look = (target: string, startAt: number | null, lane: () => Lane, free: () => number) => {
    times.push(startAt ?? Infinity, Math.max(earliestDue(store, target, 'leased') ?? Infinity, now + 1));
    if (startAt === null || startAt > now) return;
    const query =
      "SELECT count(*) FROM (SELECT 1 FROM jobs WHERE target = ? AND state = 'waiting' AND dueAt <= ? LIMIT ?)";
    const limit = Math.min(MOST_OUTSTANDING * runnerLimits.connections, free());
    startable[lane()] += Math.max(1, store.number(query, target, now, limit));
  };
  look(
    RUNS,
    nextRunAt(store),
    () => runLane(store, now),
    () => runRoom(store),
  );
  for (const destination of settingsOf(store).destinations) {
    const free = () => Math.min(room(store, destination, now), circuitRoom(store, destination, now));
    look(destination.id, nextStartAt(store, destination, now), () => laneOf(store, destination, now), free);
    times.push(gateOf(store, destination.id).healthProbeUntil);
  }

  for (const lane of lanes) {
    if (startable[lane] > 0) times.push(send(store, lane, startable[lane], now));
  }
  return Math.min(...times.filter((time) => time > now));
}
