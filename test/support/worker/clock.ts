import { sleep, state } from './state.ts';

const POLL_MS = 20;
const realNow = Date.now;
let deadlines: number[] = [];

Date.now = () => (state.frozenAt ?? realNow()) + state.offsetMs;

/** Where production's clock catches up. */
export function passIo() {
  if (state.frozenAt !== null) state.frozenAt = realNow();
}

/** From now on the clock moves only with I/O and timers, as in production. */
export function freezeClock() {
  state.frozenAt = realNow();
  const realSetTimeout = setTimeout;
  globalThis.setTimeout = (wake, ms, ...args) =>
    realSetTimeout(() => {
      passIo();
      wake(...args);
    }, ms);
}

const deadlineBySignal = new WeakMap<AbortSignal, number>();

export const deadlineOf = (signal?: AbortSignal | null) => (signal && deadlineBySignal.get(signal)) ?? Infinity;

// One request may not abort another's signal, so each signal watches the clock from its own request.
AbortSignal.timeout = (ms: number) => {
  const controller = new AbortController();
  const deadline = Date.now() + ms;
  deadlines.push(deadline);
  deadlineBySignal.set(controller.signal, deadline);
  const check = () => {
    if (Date.now() < deadline) setTimeout(check, Math.min(POLL_MS, deadline - Date.now()));
    else controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
  };
  setTimeout(check, 0);
  return controller.signal;
};

/** Resolves once every signal whose time has come has seen that. */
export async function timeoutsFired() {
  const pending = deadlines.filter((deadline) => deadline > Date.now());
  const hasPassed = pending.length < deadlines.length;
  deadlines = pending;
  if (hasPassed) await sleep(POLL_MS + 5);
}
